import zipfile
from pathlib import Path

import pytest

from dropturk.client import ApiError, Client, ClientError, Dataset, WorkFailed
from dropturk.client.datasets import opened_for_upload
from dropturk.training import actions as training_actions
from tests.factories import make_dataset, make_page, picture
from tests.samples import scan
from tests.training.helpers import finished_run, labelled_page


def test_a_file_that_cannot_be_read_is_named_and_the_others_stay(site, caplog):
    dataset = site.create_dataset("Letters")
    Path("post").mkdir()
    Path("post/good.png").write_bytes(scan("Dear Sir"))
    Path("post/notes.docx").write_text("No image")
    Path("torn.png").write_bytes(scan("Torn")[:60])
    assert [document.name for document in dataset.upload("post")] == ["good.png"]
    assert "Skipped notes.docx" in caplog.text
    assert dataset.upload("post") == []
    with pytest.raises(WorkFailed, match=r"^torn\.png: "):
        dataset.upload("torn.png")


def test_a_folder_with_a_bad_file_fails_however_often_it_is_uploaded(site):
    dataset = site.create_dataset("Letters")
    Path("post").mkdir()
    Path("post/torn.png").write_bytes(scan("Torn")[:60])
    for name in ("first.png", "first.png", "second.png"):
        if not (added := Path("post", name)).exists():
            added.write_bytes(scan(name))
        with pytest.raises(WorkFailed, match=r"^torn\.png: "):
            dataset.upload("post")


def test_an_upload_does_not_answer_for_what_others_upload_meanwhile(site, monkeypatch):
    dataset, upload_one = site.create_dataset("Letters"), Dataset._upload_one
    Path("mine.png").write_bytes(scan("Mine"))
    Path("theirs.png").write_bytes(b"?")

    def beside_another(self, path, kind):
        upload_one(self, Path("theirs.png"), kind)
        return upload_one(self, path, kind)

    monkeypatch.setattr(Dataset, "_upload_one", beside_another)
    assert [document.name for document in dataset.upload("mine.png")] == ["mine.png"]


def test_hidden_files_never_leave_their_folder(tmp_path):
    (tmp_path / ".git").mkdir()
    for name in (".env", ".git/config"):
        (tmp_path / name).write_text("private")
    with pytest.raises(ClientError, match="no files"), opened_for_upload(tmp_path):
        pass
    (tmp_path / "a.png").write_bytes(b"pixels")
    with opened_for_upload(tmp_path) as (_, packed):
        assert zipfile.ZipFile(packed).namelist() == ["a.png"]


def test_labels_go_in_whole_or_not_at_all(site):
    dataset = site.create_dataset("Words")
    Path("a.png").write_bytes(picture("one"))
    dataset.upload("a.png", kind="crops")
    Path("labels.csv").write_text("file,text\na.png,one\nabsent.png,two\n")
    with pytest.raises(WorkFailed, match=r"absent\.png"):
        dataset.import_labels("labels.csv")
    assert list(dataset.labels()) == list(site.list("label-imports")) == []
    Path("labels.csv").write_text("file,text\na.png,one\n")
    for _ in range(2):
        assert sum(dataset.import_labels("labels.csv").values()) == 1
    assert [label.text for label in dataset.labels()] == ["one"]


def test_a_wait_says_when_a_manager_is_needed_and_can_time_out(site, owner, caplog):
    make_page(stored := make_dataset(owner))
    dataset = site.dataset(stored.pk)
    with pytest.raises(ClientError, match=r"no template “Words”. Choose from: .*Verify sheet"):
        dataset.start_job(None, template="Words")
    job = dataset.start_job(None, template="Verify sheet", budget=2.5).pause()
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.3)
    assert caplog.text.count("waits for a manager: paused") == 1
    assert job.resume().wait(until=["running"]) == site.job(job.id) == next(dataset.jobs())


def test_lists_are_followed_to_their_end_and_exports_are_not_mixed(site, owner):
    labelled_page(stored := make_dataset(owner), list("abcde"))
    dataset = site.dataset(stored.name)
    assert [label.text for label in dataset.labels(limit=2)] == list("abcde")
    export = dataset.export("csv", origins=["blind"])
    export.extract("out")
    with pytest.raises(ClientError, match="not empty"):
        export.extract("out")


def test_a_run_has_a_model_only_once_it_is_done(site, owner, monkeypatch):
    monkeypatch.setattr(training_actions.Run, "enqueue", lambda run: None)
    labelled_page(stored := make_dataset(owner))
    run = site.dataset(stored.pk).train(minutes=1)
    site.post(f"{run.path}/cancel")
    with pytest.raises(WorkFailed, match="cancelled"):
        run.wait()
    with pytest.raises(ClientError, match="no model"):
        run.save_model("model.zip")
    assert site.run(finished_run(owner, stored).pk).wait().save_model("model.zip").stat().st_size


def test_a_scan_has_typed_words(site):
    Path("bill.png").write_bytes(scan("Total 12.50"))
    read = site.read("bill.png")
    [page] = site.scan(read.id).pages()
    assert [word.text for word in page.words] == ["Total", "12.50"]
    read.delete()
    with pytest.raises(ApiError) as raised:
        read.save("bill.pdf")
    assert (raised.value.code, Path("bill.pdf").exists()) == ("not_found", False)


def test_errors_name_their_cause(site, monkeypatch):
    with pytest.raises(ApiError, match="not a valid choice") as raised:
        site.create_dataset("Letters", privacy="secret")
    assert (raised.value.status, list(raised.value.fields)) == (400, ["privacy"])
    with pytest.raises(ClientError, match="no data set named"):
        site.dataset("Letters")
    monkeypatch.delenv("DROPTURK_TOKEN")
    with pytest.raises(ClientError, match="DROPTURK_TOKEN"):
        Client()

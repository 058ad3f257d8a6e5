import io
import zipfile
from datetime import timedelta
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.cli import main
from dropturk.datasets.models import Crop, Dataset, Document, Flag, Label, Origin, Page, Split
from dropturk.exports import actions
from dropturk.jobs.actions import create_job
from dropturk.jobs.models import Task, Template
from dropturk.label_import import actions as imports
from dropturk.label_import import tasks
from dropturk.label_import.models import LabelImport
from dropturk.label_import.terms import Outcome, Use
from dropturk.workflows.retention import withdraw_document
from tests.exports.helpers import labelled_page, opened
from tests.factories import make_dataset
from tests.label_import.helpers import current, ready_cut, scan

# The boxes of the first two words that the factory puts on a page, and one inside the first.
FIRST, SECOND, INNER = "6,8,190,8,190,44,6,44", "6,64,190,64,190,100,6,100", "9,9,90,9,90,40,9,40"
# A box around the first word, which fills three fifths of it.
TALL = "0,0,199,0,199,56,0,56"


def test_a_preview_shows_each_crop_with_its_text_and_writes_nothing(manager, dataset, preview):
    ready_cut(dataset, {"a.png": None})
    scan(dataset, None, None)
    upload = preview({"l.csv": "file,text\na.png,NA\nb.png,x", "scan.txt": f"{INNER},Total"})
    report = imports.report_of(manager, upload)
    assert [(s.image[:11], s.text) for s in report.samples] == [
        ("data:image/", "NA"),
        ("data:image/", "Total"),
    ]
    assert report.problems == ["l.csv, line 3: there is no image named b.png."]
    assert report.counts[Outcome.BOXES_RETIRED] == 2
    assert current() == [None] * 3


def test_a_file_past_the_limit_is_refused_before_it_is_stored(dataset, preview, monkeypatch):
    ready_cut(dataset, {"a.png": None})
    monkeypatch.setattr("ocr_bridge.formats.source.MAX_BYTES", 2**20)
    with pytest.raises(Refused, match=r"l\.csv is larger than 1 MB"):
        preview({"l.csv": "x" * (2**20 + 1)})
    assert not LabelImport.objects.exists()


def test_a_label_with_a_lost_character_is_refused_with_the_likely_causes(manager, dataset, bring):
    ready_cut(dataset, {"a.png": None, "b.png": None})
    scan(dataset, None, None)
    files = {"l.csv": "file,text\na.png,Gr\ufffdn\nb.png,Rot", "scan.txt": f"{FIRST},T\ufffdtal"}
    report = bring(files)
    assert [problem.partition(" in place of")[0] for problem in report.problems] == [
        "l.csv, line 2: The text “Gr\ufffdn” has “\ufffd”",
        "scan.txt: The text “T\ufffdtal” has “\ufffd”",
    ]
    assert all("wrong encoding" in problem for problem in report.problems)
    assert [label.text for label in Label.objects.all()] == ["Rot"]
    assert not bring(files, use=Use.PREDICTIONS).problems


def test_a_table_labels_ready_cut_crops_and_its_file_is_then_erased(
    dataset, bring, settings, tmp_path
):
    ready_cut(dataset, dict.fromkeys(["w/a.png", "w/b.png", "w/c.png"]))
    settings.MEDIA_ROOT = tmp_path
    report = bring({"l.csv": "\ufeffMay\r\nFile;Text\r\na.png;0012\r\nb.png;=1+1\r\nc.png;\r\n"})
    assert current() == ["0012", "=1+1", None]
    assert report.counts == {Outcome.NEW: 2, Outcome.EMPTY: 1}
    assert set(Label.objects.values_list("origin", "is_gold")) == {(Origin.IMPORTED, False)}
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_gold_and_blanks(dataset, bring):
    ready_cut(dataset, {"a.png": "same", "b.png": None})
    bring({"a.gt.txt": "same", "b.gt.txt": "\n"}, use=Use.GOLD, empty_is_blank=True)
    assert list(Label.objects.order_by("pk").values_list("flag", "is_gold")) == [
        ("", True),
        (Flag.BLANK, False),
    ]


def test_a_row_flagged_blank_needs_no_option(dataset, bring):
    ready_cut(dataset, dict.fromkeys(["a.png", "b.png"]))
    bring({"l.csv": "file,text,flag\na.png,,blank\nb.png,,"})
    assert current() == [Flag.BLANK, None]


def test_suggestions_label_nothing_and_never_reach_test_words(dataset, bring):
    ready_cut(dataset, {"a.png": None})
    scan(dataset, None, split=Split.TEST)
    report = bring({"l.tsv": "a.png\thint", "scan.txt": f"{INNER},secret"}, use=Use.SUGGESTIONS)
    readings = Crop.objects.current().order_by("pk").values_list("reading", "read_by__name")
    assert list(readings) == [("hint", "Imported suggestions"), ("", None)]
    assert report.counts[Outcome.BLIND] == 1
    assert not Label.objects.exists()
    assert not Page.objects.filter(is_complete=True).exists()


def test_people_s_labels_stand_unless_asked_while_the_model_s_give_way(dataset, bring):
    ready_cut(dataset, {"a.png": "typed"})
    ready_cut(dataset, {"b.png": "guessed"}, origin=Origin.MODEL)
    files = {"l.tsv": "a.png\tone\nb.png\ttwo"}
    assert bring(files).counts == {Outcome.KEPT: 1, Outcome.NEW: 1}
    assert current() == ["typed", "two"]
    assert bring(files, replace=True).counts == {Outcome.REPLACED: 1, Outcome.SAME: 1}
    assert current() == ["one", "two"]


def test_a_page_takes_the_file_s_boxes_and_importing_again_changes_nothing(dataset, bring):
    page = scan(dataset, None, None, None)
    files = {"scan.txt": f"{INNER},Total\n{SECOND},###"}
    bring(files)
    assert current() == ["Total", Flag.UNREADABLE]
    assert page.crops.get(label__text="Total").box == (9, 9, 90, 40)
    assert Page.objects.get().is_complete
    assert bring(files).counts == {Outcome.SAME: 2}


def test_a_file_for_part_of_a_page_leaves_the_other_boxes(dataset, bring):
    scan(dataset, None, None)
    bring({"scan.txt": f"{INNER},Total"}, whole_pages=False)
    assert current() == ["Total", None]
    assert not Page.objects.get().is_complete


def test_a_box_does_not_displace_a_word_that_a_person_labelled(dataset, bring):
    scan(dataset, "typed", None)
    bring({"scan.txt": f"{INNER},other\n{SECOND},new"})
    assert current() == ["typed", "new"]
    assert Page.objects.get().is_complete


@pytest.mark.parametrize(
    ("typed", "filed", "outcome", "is_complete"),
    [
        ("Total", f"{INNER},Total", Outcome.SAME, True),
        ("Total", f"{TALL},Total", Outcome.SAME, True),
        ("Totol", f"{INNER},Total", Outcome.KEPT, True),
        ("Total", f"{TALL},Total due", Outcome.KEPT, False),
        (Flag.BAD_CROP, f"{INNER},Total", Outcome.KEPT, False),
    ],
)
def test_a_word_typed_in_another_box_completes_its_page_if_that_box_holds_it_all(
    dataset, bring, typed, filed, outcome, is_complete
):
    page = scan(dataset, typed, None)
    files = {"scan.txt": f"{filed}\n9,66,90,66,90,98,9,98,next"}
    assert bring(files).counts[outcome] == 1
    in_order = page.crops.current().order_by("line", "position")
    assert [crop.label.text or crop.label.flag for crop in in_order] == [typed, "next"]
    assert Page.objects.get().is_complete == is_complete
    assert not bring(files).changes_anything


@pytest.mark.parametrize(
    ("rotation", "filed"),
    [
        (90, "8,194,8,10,44,10,44,194"),
        (180, "194,56,10,56,10,20,194,20"),
        (270, "56,6,56,190,20,190,20,6"),
    ],
)
def test_boxes_follow_a_page_that_was_turned_upright(dataset, bring, rotation, filed):
    crop = scan(dataset, None).crops.get()
    Page.objects.update(rotation=rotation)
    bring({"scan.txt": f"{filed},Total"})
    assert current(pk=crop.pk) == ["Total"]


def test_a_word_that_was_uploaded_as_a_document_takes_its_text_from_a_table(dataset, bring):
    page = scan(dataset, None, None)
    bring({"l.tsv": "scan.png\tTotal due"})
    assert current() == ["Total due"]
    assert page.crops.current().get().box == (0, 0, page.width, page.height)


def test_each_bad_file_or_row_is_named_and_the_rest_go_in(dataset, bring):
    ready_cut(dataset, dict.fromkeys(["a.png", "b.png", "c.png"]))
    scan(dataset, None)
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("../l.tsv", f"a.png\tx\na.png\ty\nb.png\t{'x' * 1001}\nc.png\tfine")
        archive.writestr("scan.png", "pixels")
        archive.writestr("README.md", "About")
        archive.writestr("__MACOSX/._l.tsv", "litter")
    report = bring(
        {"all.zip": zipped.getvalue(), "scan.txt": "0,0,900,0,900,9,0,9,x", "p.xml": "<a"}
    )
    assert current(page=None) == [None, None, "fine"]
    causes = [
        "line 2: a.png has another text at l.tsv, line 1",
        "line 3: A transcription may have at most",
        "scan.txt: a box reaches 900,0",
        "p.xml is not well-formed",
    ]
    assert all(cause in problem for cause, problem in zip(causes, report.problems, strict=True))


@pytest.mark.parametrize(
    "layout", ["icdar", "paddle-det", "page", "transkribus", "alto", "label-studio"]
)
def test_an_export_of_pages_comes_back_into_another_data_set(engineer, dataset, bring, layout):
    texts = [['"tar"', "0012"], ["NA", None]]
    for words in texts:
        labelled_page(dataset, *words, complete=True)
    export, other = actions.freeze(engineer, [dataset], layout), make_dataset(engineer)
    images = [name for name in opened(export).namelist() if name.endswith(".png")]
    copies = [scan(other, None, None, name=name) for name in images]
    report = bring({"export.zip": export.file.read()}, into=other, actor=engineer)
    assert report.problems == []
    assert [current(page=copy) for copy in copies] == texts
    assert list(Page.objects.filter(document__dataset=other, is_complete=True)) == copies[:1]


def test_nobody_is_asked_about_words_that_an_import_labelled_or_removed(manager, dataset, bring):
    scan(dataset, None, None)
    job = create_job(
        manager, dataset, Template.objects.create(name="Test"), None, name="Job", overlap=1
    )
    bring({"scan.txt": f"{FIRST},Total"})
    assert [task.state for task in job.tasks.all()] == [Task.State.DONE] * 2


def test_an_import_that_was_cut_off_closes_its_tasks_when_it_goes_on(
    manager, dataset, bring, monkeypatch
):
    scan(dataset, None)
    job = create_job(manager, dataset, Template.objects.create(name="Test"), None, name="Job")
    with monkeypatch.context() as cut_off:
        cut_off.setattr("dropturk.jobs.outcomes.decisions.settle_crops", Mock(side_effect=Refused))
        bring({"scan.txt": f"{FIRST},Total"})
    assert job.tasks.get().state == Task.State.OPEN
    bring({"scan.txt": f"{FIRST},Total"})
    assert job.tasks.get().state == Task.State.DONE


def test_a_table_with_only_its_header_is_reported(dataset, bring):
    ready_cut(dataset, {"a.png": None})
    assert bring({"l.csv": "file,text\n"}).problems == ["l.csv holds no labels."]


def test_labels_wait_for_their_documents(dataset, preview):
    with pytest.raises(Refused, match="Upload the documents"):
        preview({"l.tsv": "a.png\tx"})
    scan(dataset, None)
    Document.objects.update(status=Status.RUNNING)
    with pytest.raises(Refused, match="still being cut"):
        preview({"l.tsv": "a.png\tx"})


def test_a_preview_goes_with_age_or_with_a_withdrawn_document(manager, dataset, preview):
    page = scan(dataset, None)
    old, new = preview({"scan.txt": f"{FIRST},a"}), preview({"scan.txt": f"{FIRST},a"})
    LabelImport.objects.filter(pk=old.pk).update(finished_at=timezone.now() - timedelta(days=2))
    imports.forget_old_imports()
    assert LabelImport.objects.get() == new
    withdraw_document(manager, page.document)
    assert not LabelImport.objects.exists()


def test_a_confirmed_import_outlasts_the_withdrawal_of_another_document(manager, dataset, preview):
    scan(dataset, None)
    other = scan(dataset, None, name="other.png").document
    upload = preview({"scan.txt": f"{FIRST},a", "other.txt": f"{FIRST},b"})
    imports.confirm_import(manager, upload)
    withdraw_document(manager, other)
    assert imports.report_of(manager, LabelImport.objects.get()).samples == []
    tasks.import_labels(upload.pk)
    assert current() == ["a"]


class TestCommand:
    @pytest.fixture
    def run(self, dataset, tmp_path, monkeypatch):
        monkeypatch.setattr("dropturk.cli.commands.labels.start_django", lambda: None)
        ready_cut(dataset, dict.fromkeys(["a.png", "b.png"]))
        (tmp_path / "a.gt.txt").write_text("0012")
        (tmp_path / "a.png").write_text("Images beside their labels are passed over.")
        command = ["labels", str(tmp_path), "--dataset", dataset.name]
        return lambda *options: CliRunner().invoke(
            main, [*command, *options], catch_exceptions=False
        )

    def test_it_imports_a_folder_unless_asked_for_a_preview(self, run):
        assert run("--preview").stdout == "New\t1\n"
        assert current() == [None, None]
        assert run("--use", "gold").stdout == "New\t1\n"
        assert Label.objects.get(is_gold=True).text == "0012"

    def test_a_problem_stops_it_unless_it_is_told_to_go_on(self, run, tmp_path):
        (tmp_path / "more.csv").write_text("file,text\nc.png,lost")
        refused = run()
        assert (refused.exit_code, refused.stderr.count("\n")) == (1, 1)
        assert "more.csv, line 2: there is no image named c.png" in refused.stderr
        assert current() == [None, None]
        assert run("--skip-problems").exit_code == 0
        assert current() == ["0012", None]


@pytest.mark.privacy
def test_labels_reach_only_documents_that_the_person_may_see(manager, engineer, dataset, preview):
    scan(dataset, None, uploader=engineer)
    scan(dataset, None, uploader=manager, name="mine.png")
    earlier = preview({"scan.txt": f"{FIRST},a"})
    Dataset.objects.update(privacy=Privacy.CONFIDENTIAL)
    report = imports.report_of(manager, preview({"scan.txt": f"{FIRST},a"}))
    assert (report.samples, report.problems) == ([], ["scan.txt: there is no image named scan."])
    for person in manager, engineer:
        with pytest.raises(PermissionDenied):
            imports.report_of(person, earlier)
        with pytest.raises(PermissionDenied):
            imports.confirm_import(person, earlier)

import csv
import hashlib
import io
from datetime import date, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.exceptions import PermissionDenied
from django.db.models import ProtectedError
from django.utils import timezone
from PIL import Image

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.cli import main
from dropturk.datasets.models import (
    Crop,
    CropImage,
    Dataset,
    Document,
    Flag,
    Label,
    Origin,
    Page,
    Split,
)
from dropturk.exports import actions
from dropturk.exports.filters import Filters
from dropturk.exports.models import Export
from dropturk.jobs.models import Answer, AnswerSlot, Job, Lease, Task, Template
from ocr_bridge import formats
from ocr_bridge.formats.writers import FORMATS
from tests.exports.helpers import exported_records, labelled_page, opened
from tests.factories import make_dataset, make_page, make_user, sign_nda
from tests.jobs.crew import answer, start
from tests.samples import zip_of


def loaded(actor, export, folder):
    actions.unpack(actor, export, folder)
    return formats.load(folder)


def test_a_training_snapshot_unpacks_into_splits_that_the_library_loads(
    engineer, dataset, tmp_path
):
    other = make_dataset(engineer)
    labelled_page(dataset, "0012", Flag.BLANK, Flag.UNREADABLE, complete=True)
    labelled_page(other, "NA", None, complete=True)
    labelled_page(other, "=1+1", split=Split.TEST)
    actions.unpack(engineer, actions.freeze(engineer, [dataset, other]), tmp_path)
    train, test = formats.load(tmp_path / "train"), formats.load(tmp_path / "test")
    assert [crop.text for crop in train.crops] == ["0012", "", "NA"]
    assert [([w.text for w in p.words], len(p.ignored)) for p in train.pages] == [(["0012"], 1)]
    assert train.pages[0].group == train.crops[0].group != train.crops[2].group
    assert ([crop.text for crop in test.crops], test.pages) == (["=1+1"], [])


@pytest.mark.parametrize("layout", [key for key in FORMATS if key != "answers"])
def test_the_same_labels_give_the_same_bytes(engineer, dataset, layout):
    labelled_page(dataset, "Total", None, Flag.BLANK)
    labelled_page(dataset, "12.50", complete=True, split=Split.TEST)
    first, second = (actions.freeze(engineer, [dataset], layout, name=name) for name in "ab")
    assert first.sha256 == second.sha256 == hashlib.sha256(first.file.read()).hexdigest()
    assert first.card["words"]["test"] == 1


def test_an_export_stays_as_it_was_when_labels_change(engineer, dataset, tmp_path):
    labelled_page(dataset, "before")
    export = actions.freeze(engineer, [dataset], "csv")
    Label.objects.update(text="after")
    assert [crop.text for crop in loaded(engineer, export, tmp_path).crops] == ["before"]


@pytest.mark.parametrize("layout", ["icdar", "paddle-det", "page", "alto", "label-studio"])
def test_a_partly_labelled_page_is_never_presented_as_complete(engineer, dataset, layout, tmp_path):
    labelled_page(dataset, "whole", Flag.UNREADABLE, complete=True)
    labelled_page(dataset, "unchecked")
    labelled_page(dataset, "unfinished", None, complete=True)
    doubted = labelled_page(dataset, "filtered", "doubt", complete=True)
    Label.objects.filter(crop__page=doubted, text="doubt").update(confidence=0.5)
    export = actions.freeze(engineer, [dataset], layout, Filters(min_confidence=0.9))
    pages = loaded(engineer, export, tmp_path).pages
    assert {p.words[0].text: (p.complete, len(p.words), len(p.ignored)) for p in pages} == {
        "whole": (True, 1, 1),
        "unchecked": (False, 1, 0),
        "unfinished": (False, 1, 1),
        "filtered": (False, 1, 1),
    }
    assert export.card["pages"] == {"train": 1, "partial/train": 3}


def test_filters_choose_the_labels(engineer, dataset):
    labelled_page(dataset, "typed", Flag.UNREADABLE, "retired")
    labelled_page(dataset, "doubt", origin=Origin.MODEL, sure=0.6)
    Crop.objects.filter(label__text="retired").update(is_retired=True)
    Label.objects.filter(text="doubt").update(labelled_at=timezone.now() - timedelta(days=3))

    def kept(**filters):
        return [
            row["text"] or row["flag"] for row in exported_records(engineer, dataset, **filters)
        ]

    today = timezone.localdate()
    assert kept() == ["typed", "doubt"]
    assert kept(flags=("unreadable",)) == ["typed", "unreadable", "doubt"]
    assert kept(min_confidence=0.7) == kept(origins=("blind",)) == ["typed"]
    assert kept(since=today, until=today) == ["typed"]
    assert kept(until=today - timedelta(days=1)) == ["doubt"]


def test_sure_readings_can_stand_in_for_labels_but_never_in_the_test_split(engineer, dataset):
    labelled_page(dataset, "typed", None, confidence=0.99)
    labelled_page(dataset, None, confidence=0.5)
    labelled_page(dataset, None, confidence=0.99, split=Split.TEST)
    rows = exported_records(engineer, dataset, readings_from=0.9)
    assert [(row["text"], row["origin"]) for row in rows] == [("typed", "blind"), ("word", "model")]
    assert Export.objects.get().card["left_out"] == {"words with no label yet": 2}


def test_a_page_never_appears_in_both_splits(engineer, dataset):
    labelled_page(dataset, "copy")
    labelled_page(dataset, "held out", split=Split.TEST)
    Page.objects.update(sha256="same")
    assert [row["text"] for row in exported_records(engineer, dataset)] == ["held out"]


def test_the_card_counts_what_was_written(engineer, dataset):
    labelled_page(dataset, "a", "b", Flag.BLANK, Flag.UNREADABLE, None, sure=0.9)
    labelled_page(dataset, "c", origin=Origin.IMPORTED, split=Split.TEST)
    export = actions.freeze(engineer, [dataset], "paddle-rec")
    assert export.card["words"] == {"train": 2, "test": 1}
    assert export.card["origins"] == {"blind": 2, "imported": 1}
    assert export.card["left_out"] == {
        "words marked blank": 1,
        "words that the filters exclude": 1,
        "words with no label yet": 1,
    }
    readme = opened(export).read("README.md").decode()
    assert "Estimated accuracy: 90.0%" in readme
    assert "**internal**" in readme


def test_tesstrain_gets_png_even_where_a_crop_is_kept_as_jpeg(engineer, dataset, tmp_path):
    labelled_page(dataset, "a")
    Image.new("L", (60, 40)).save(jpeg := io.BytesIO(), "JPEG")
    CropImage.objects.update(data=jpeg.getvalue())
    (crop,) = loaded(engineer, actions.freeze(engineer, [dataset], "gt-txt"), tmp_path).crops
    assert (crop.image.suffix, Image.open(crop.image).format) == (".png", "PNG")


def test_raw_answers_are_the_counted_ones_under_a_pseudonym(engineer, annotator, dataset):
    crop = labelled_page(dataset, None).crops.get()
    template = Template.objects.create(name="Test")
    job = Job.objects.create(name="Job", dataset=dataset, template=template, owner=engineer)
    task = Task.objects.create(job=job, crop=crop)
    slot = AnswerSlot.objects.create(job=job, task=task)
    lease = Lease.objects.create(task=task, slot=slot, worker=annotator)
    common = {"lease": lease, "job": job, "task": task, "worker": annotator}
    Answer.objects.create(text="undone", **common)
    Answer.objects.create(text="NA", revision=1, slot=slot, **common)
    text = opened(actions.freeze(engineer, [dataset], "answers")).read("answers.tsv").decode()
    (row,) = csv.DictReader(io.StringIO(text), delimiter="\t")
    assert (row["text"], row["worker"], row["word"]) == (
        "NA",
        f"worker_{annotator.pk}",
        str(crop.pk),
    )


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        (Filters(), "no labels to export. Left out: 1 words with no label yet"),
        (Filters(min_confidence=95), "from 0 to 1"),
        (Filters(origins=("typed",)), "origins among blind"),
        (Filters(since=date(2025, 2, 1), until=date(2025, 1, 1)), "first day comes after"),
    ],
)
def test_an_export_that_would_be_empty_says_why(engineer, dataset, filters, message):
    labelled_page(dataset, None)
    with pytest.raises(Refused, match=message):
        actions.freeze(engineer, [dataset], "jsonl", filters)
    assert not Export.objects.exists()


def test_withdrawal_erases_the_exports_that_hold_a_document(engineer, dataset, background):
    held, unused = labelled_page(dataset, "a").document, labelled_page(dataset, None).document
    export = actions.freeze(engineer, [dataset], "jsonl")
    with pytest.raises(ProtectedError):
        held.delete()
    with background():
        assert actions.remove_exports_holding(engineer, [unused]) == 0
        assert actions.remove_exports_holding(engineer, [held]) == 1
    assert not Export.objects.exists()
    assert not Path(export.file.path).exists()


def test_an_export_withdrawn_while_it_is_built_leaves_no_file(
    engineer, dataset, settings, tmp_path
):
    document = labelled_page(dataset, "a").document
    settings.MEDIA_ROOT = tmp_path
    with pytest.raises(Refused, match="deleted while"):
        actions.freeze(
            engineer,
            [dataset],
            "jsonl",
            progress=lambda *_: actions.remove_exports_holding(engineer, [document]),
        )
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


@pytest.mark.privacy
class TestPrivacy:
    def test_an_export_inherits_the_strictest_class(self, engineer, dataset):
        sign_nda(engineer)
        secret = make_dataset(engineer, privacy=Privacy.CONFIDENTIAL)
        labelled_page(secret, "a")
        export = actions.freeze(engineer, [dataset, secret])
        Dataset.objects.update(privacy=Privacy.PUBLIC)
        assert export.privacy == export.current_privacy == Privacy.CONFIDENTIAL

    def test_only_an_engineer_given_the_data_set_exports_or_downloads(
        self, engineer, manager, dataset
    ):
        labelled_page(dataset, "a")
        export = actions.freeze(engineer, [dataset])
        for outsider in manager, make_user(Role.ENGINEER, Role.ADMIN, signed=True):
            with pytest.raises(PermissionDenied):
                actions.start_export(outsider, [dataset], "jsonl")
            with pytest.raises(PermissionDenied):
                actions.download(outsider, export)

    def test_tightening_a_data_set_closes_its_exports_until_the_nda_is_signed(
        self, engineer, manager, dataset
    ):
        labelled_page(dataset, "a", uploader=manager)
        export = actions.freeze(engineer, [dataset])
        Dataset.objects.update(privacy=Privacy.CONFIDENTIAL)
        with pytest.raises(PermissionDenied):
            actions.download(engineer, export)
        sign_nda(engineer)
        actions.download(engineer, export).close()
        logged = Event.objects.filter(actor=engineer, action="downloaded")
        assert {event.subject_type for event in logged} == {"export", "document"}

    def test_without_the_nda_a_person_exports_only_their_own_uploads(self, engineer, manager):
        secret = make_dataset(engineer, privacy=Privacy.CONFIDENTIAL)
        labelled_page(secret, "theirs", uploader=manager)
        with pytest.raises(Refused, match="NDA"):
            actions.start_export(engineer, [secret], "jsonl")
        labelled_page(secret, "mine", uploader=engineer)
        assert [row["text"] for row in exported_records(engineer, secret)] == ["mine"]
        card = Export.objects.visible_to(engineer).get().card
        assert card["left_out"] == {"documents that need the NDA": 1}

    def test_a_barred_data_set_does_not_quietly_empty_the_others(self, engineer, manager, dataset):
        secret = make_dataset(engineer, privacy=Privacy.CONFIDENTIAL)
        labelled_page(secret, "mine", uploader=engineer)
        labelled_page(dataset, "theirs", uploader=manager)
        with pytest.raises(Refused, match="without the confidential"):
            actions.start_export(engineer, [dataset, secret], "jsonl")


class TestCommand:
    @pytest.fixture
    def run(self, dataset, tmp_path, monkeypatch):
        monkeypatch.setattr("dropturk.cli.commands.export.start_django", lambda: None)
        monkeypatch.chdir(tmp_path)
        labelled_page(dataset, "0012")
        return lambda *words, name=dataset.name: CliRunner().invoke(main, ["export", name, *words])

    def test_it_writes_a_folder_a_zip_or_the_labels_alone(self, run):
        for out in "folder", "all.zip", "labels.jsonl":
            assert "Words: 1 train" in run("--format", "jsonl", "--out", out).stdout
        assert [crop.text for crop in formats.load("folder").crops] == ["0012"]
        assert Path("all.zip").read_bytes() == Export.objects.order_by("pk")[0].file.read()
        assert '"text":"0012"' in Path("labels.jsonl").read_text()

    @pytest.mark.parametrize(
        ("layout", "out", "theirs"),
        [
            ("csv", "labels.csv", b"id,image,text\n1,a.png,Total\n"),
            ("jsonl", "labels.jsonl", b'{"id":1,"image":"a.png","text":"Total"}\n'),
            ("label-studio", "tasks.json", b'[{"id":1,"data":{"ocr":"a.png"}}]'),
            ("jsonl", "receipts.zip", zip_of({"a.png": b"a scan"})),
            ("jsonl", "receipts.zip", b"damaged"),
        ],
        ids=["csv", "jsonl", "json", "zip", "damaged zip"],
    )
    def test_only_an_earlier_export_is_replaced_unasked(self, run, layout, out, theirs):
        words = "--format", layout, "--out", out
        Path(out).write_bytes(theirs)
        assert "not an earlier export" in run(*words).stderr
        assert (Path(out).read_bytes(), Export.objects.count()) == (theirs, 0)

        assert run(*words, "--overwrite").exit_code == 0
        assert Path(out).read_bytes() != theirs
        assert run(*words).exit_code == 0

    def test_an_export_of_answers_can_be_repeated(self, run, dataset):
        make_page(dataset, ["Total"])
        job, (worker,) = start(dataset, 1, overlap=1)
        answer(worker, job)
        Path("answers.tsv").touch()  # As mktemp leaves it.
        for _ in range(2):
            assert run("--format", "answers", "--out", "answers.tsv").exit_code == 0

    def test_a_mistake_is_one_line(self, run):
        run("--format", "csv", "--out", "used")
        results = {
            "is not empty": run("--format", "csv", "--out", "used"),
            "Give a folder or a .zip": run("--format", "parquet", "--out", "x.parquet"),
            "no data set named": run("--format", "csv", "--out", "x", name="nothing"),
        }
        for message, result in results.items():
            assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
            assert message in result.stderr


@pytest.mark.privacy
def test_a_document_that_is_still_being_erased_is_in_no_new_export(engineer, dataset):
    labelled_page(dataset, "kept")
    Document.objects.filter(pages=labelled_page(dataset, "withdrawn")).update(is_withdrawn=True)
    assert [record["text"] for record in exported_records(engineer, dataset)] == ["kept"]
    assert actions.freeze(engineer, [dataset], "jsonl").card["left_out"] == {}

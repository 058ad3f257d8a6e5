"""An export goes back into its data set by identity, whatever its images were called."""

import json

import pytest

from dropturk.audit.actions import record
from dropturk.datasets.models import Crop, Document, Flag, Label, Origin, Page
from dropturk.exports import actions
from dropturk.exports.audited import EXPORTED
from dropturk.exports.filters import Filters
from dropturk.exports.models import Export
from dropturk.label_import.terms import Outcome
from ocr_bridge.formats.writers import FORMATS
from tests.exports.helpers import opened
from tests.factories import make_dataset
from tests.label_import.helpers import current, ready_cut, scan
from tests.web.managing import url

LABEL_FORMATS = [name for name in FORMATS if name != "answers"]
WITH_TEXT = [name for name in LABEL_FORMATS if name not in ("parquet", "doctr-det")]


def files_of(export, old="", new=""):
    """The label files alone, as someone who edited one would send them."""
    archive = opened(export)
    names = [name for name in archive.namelist() if not name.endswith((".png", "card.json"))]
    return {name: archive.read(name).replace(old.encode(), new.encode()) for name in names}


def named_against_their_ids(dataset):
    """Two crops, each of which has the other's id in its name."""
    ready_cut(dataset, {"a": "one", "b": "two"})
    first, second = Crop.objects.filter(document__dataset=dataset).order_by("pk")
    Crop.objects.filter(pk=first.pk).update(name=f"word_{second.pk}.png")
    Crop.objects.filter(pk=second.pk).update(name=f"word_{first.pk}.png")
    return first.pk, second.pk


@pytest.mark.parametrize("layout", LABEL_FORMATS)
def test_an_untouched_export_changes_nothing(engineer, dataset, preview, layout):
    named_against_their_ids(dataset)
    scan(dataset, "=1+1", Flag.BLANK, Flag.UNREADABLE, complete=True, name="img_2.png")
    scan(dataset, "guessed", None, origin=Origin.MODEL, name="img_1.png")
    Page.objects.update(rotation=180)
    export = actions.freeze(engineer, [dataset], layout, Filters(flags=tuple(Flag.values)))
    report = preview({"export.zip": export.file.read()}, replace=True).report
    assert report["problems"] == []
    assert report["counts"]
    assert set(report["counts"]) <= {Outcome.SAME, Outcome.EMPTY}


@pytest.mark.parametrize("layout", WITH_TEXT)
def test_an_edit_reaches_its_own_word_and_no_other(engineer, dataset, bring, layout):
    named_against_their_ids(dataset)
    scan(dataset, "Totl", "12.50", complete=True)
    export = actions.freeze(engineer, [dataset], layout)
    report = bring(files_of(export, "Totl", "Total"), replace=True)
    assert (report.problems, report.counts[Outcome.REPLACED]) == ([], 1)
    assert current(page=None) + current(page__isnull=False) == ["one", "two", "Total", "12.50"]


def test_a_table_without_its_images_comes_back_too(engineer, dataset, bring):
    named_against_their_ids(dataset)
    export = actions.freeze(engineer, [dataset], "csv", Filters(images=False))
    assert bring(files_of(export, "two", "2")).kept == 1
    bring(files_of(export, "two", "2"), replace=True)
    assert current() == ["one", "2"]


def test_what_a_spreadsheet_reformats_does_not_replace_a_label(engineer, dataset, bring):
    ready_cut(dataset, {"a.png": "12.50", "b.png": "Totl"})
    table = files_of(actions.freeze(engineer, [dataset], "csv"), "Totl", "Total")["labels.csv"]
    (problem,) = bring({"l.csv": table.replace(b'"12.50"', b"12.5")}, replace=True).problems
    assert "a spreadsheet may have turned “12.50” into “12.5”" in problem
    assert current() == ["12.50", "Total"]
    bring({"l.csv": "image,text\na.png,12.5"}, replace=True)
    assert current() == ["12.5", "Total"]


def test_a_number_may_lose_its_zeros_where_no_spreadsheet_had_it(engineer, dataset, bring):
    ready_cut(dataset, {"a.png": "12.50"})
    bring(files_of(actions.freeze(engineer, [dataset], "jsonl"), "12.50", "12.5"), replace=True)
    assert current() == ["12.5"]


def test_the_download_of_a_label_search_comes_back_too(client, manager, dataset, bring):
    first, second = named_against_their_ids(dataset)
    for pk, other in (first, second), (second, first):
        Crop.objects.filter(pk=pk).update(name=f"{other}.png")
    client.force_login(manager)
    table = b"".join(client.get(url("review:search", dataset) + "?csv").streaming_content)
    assert bring({"labels.csv": table.replace(b"two", b"2")}, replace=True).problems == []
    assert current() == ["one", "2"]


def test_a_table_finds_the_same_crops_in_another_data_set(engineer, dataset, bring):
    ready_cut(dataset, {"w/a.png": "one", "w/b.png": "two"})
    ready_cut(other := make_dataset(engineer), dict.fromkeys(["w/b.png", "w/a.png"]))
    bring(files_of(actions.freeze(engineer, [dataset], "csv")), into=other, actor=engineer)
    assert current(document__dataset=other) == ["two", "one"]


def test_the_same_id_from_another_installation_is_not_taken(engineer, dataset, bring):
    ready_cut(dataset, {"a.png": "one"})
    files = files_of(actions.freeze(engineer, [dataset], "paddle-rec"), "one", "wrong")
    Document.objects.update(sha256="another file")
    assert "there is no image named word_" in bring(files, replace=True).problems[0]


class TestExportsOfTheFirstRelease:
    """Their images were named by id alone."""

    def test_a_table_goes_by_its_id_and_document_columns(self, dataset, bring):
        first, second = named_against_their_ids(dataset)
        header = "id,image,text,origin,document\n"
        row = f"{first},train/word_{first}.png,1,blind,word_{second}.png"
        assert bring({"labels.csv": header + row}, replace=True).problems == []
        assert current() == ["1", "two"]

    @pytest.mark.parametrize("evidence", ["stored", "card", "log"])
    def test_a_bare_name_that_may_be_an_id_is_refused(self, engineer, dataset, bring, evidence):
        first, _ = named_against_their_ids(dataset)
        files = {"rec_gt_train.txt": f"train/word_{first}.png\t1"}
        card = actions.freeze(engineer, [dataset], "paddle-rec").card
        del card["version"]
        if evidence == "stored":
            Export.objects.update(card=card)
        elif evidence == "card":
            files["card.json"] = json.dumps(card)
        else:
            record(engineer, EXPORTED, Export.objects.get(), datasets=[dataset.pk])
            actions.delete_export(engineer, Export.objects.get())
        assert "gave it to something else" in bring(files, replace=True).problems[0]
        assert current() == ["one", "two"]

    def test_without_one_such_a_name_is_just_a_name(self, engineer, dataset, bring):
        first, _ = named_against_their_ids(dataset)
        actions.freeze(engineer, [dataset], "paddle-rec")
        bring({"rec_gt_train.txt": f"train/word_{first}.png\t2"}, replace=True)
        assert current() == ["one", "2"]
        assert Label.objects.filter(origin=Origin.IMPORTED).count() == 1

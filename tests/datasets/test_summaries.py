import pytest

from dropturk.base.errors import Refused
from dropturk.datasets import summaries
from dropturk.datasets.crops import add_boxes
from dropturk.datasets.models import Document, DocumentSummary
from dropturk.datasets.page_edits import EditedWord, redraw
from dropturk.datasets.ready_cut import cut_as_pages
from dropturk.datasets.stats import counts_of
from dropturk.jobs.actions import review
from dropturk.jobs.outcomes import record_decisions
from dropturk.jobs.reports.search import labels_in
from dropturk.workflows import checking
from ocr_bridge.page import Word, quad_of
from tests.factories import give_label, make_page, picture
from tests.jobs.crew import answer, start


@pytest.fixture
def page(dataset):
    """One of two summarised documents. Its first word is labelled and its second is not."""
    make_page(dataset, ["elsewhere"])
    page = make_page(dataset, ["Total", "12.50"])
    give_label(page.crops.earliest("pk"), "Total")
    summaries.write_missing()
    assert summaries.ready().count() == 2
    return page


def seen(dataset):
    counts = counts_of(dataset)
    found = sorted(label.text for label in labels_in(dataset.documents.all(), "ot"))
    return counts.words, counts.labelled, found


def type_the_rest(manager, page):
    job, (worker, *_) = start(page.document.dataset, overlap=1)
    answer(worker, job, "other", count=2)


def take_back(manager, page):
    review.take_back(manager, page.crops.earliest("pk").decisions.get())


def retire(manager, page):
    record_decisions(page.document.dataset_id, [], retired=[page.crops.earliest("pk").pk])


def put_back(manager, page):
    boxes = [EditedWord(crop.quad) for crop in page.crops.order_by("pk")]
    redraw(page, boxes[1:])
    summaries.write_missing()
    redraw(page, boxes)


CHANGES = {
    "nothing": (lambda *_: None, (3, 1, ["Total"])),
    "answers": (type_the_rest, (3, 3, ["Total", "other", "other"])),
    "a correction": (lambda m, p: review.correct(m, p.crops.earliest("pk"), "Sum"), (3, 1, [])),
    "taking back": (take_back, (3, 0, [])),
    "a new box": (lambda m, p: add_boxes(p, [Word("", quad_of(0, 0, 9, 9))]), (4, 1, ["Total"])),
    "a retired box": (retire, (2, 0, [])),
    "a box put back": (put_back, (3, 1, ["Total"])),
}


@pytest.mark.parametrize(("change", "expected"), CHANGES.values(), ids=CHANGES)
def test_counts_and_search_follow_every_change_at_once(manager, dataset, page, change, expected):
    change(manager, page)
    for _ in "before new summaries are written", "after":
        assert seen(dataset) == expected
        assert not summaries.stale(dataset)
        summaries.write_missing()


def test_the_searches_for_gold_and_for_a_flag_follow_every_change(manager, dataset, page):
    first, second = page.crops.order_by("pk")

    def assert_found(gold, blank):
        for _ in "before new summaries are written", "after":
            documents = dataset.documents.all()
            assert [label.crop for label in labels_in(documents, only="gold")] == gold
            assert [label.crop for label in labels_in(documents, flag="blank")] == blank
            assert not summaries.stale(dataset)
            summaries.write_missing()

    assert_found(gold=[], blank=[])
    review.set_gold(manager, labels_in(dataset.documents.all()), True)
    assert_found(gold=[first], blank=[])
    review.correct(manager, second, "", "blank")
    assert_found(gold=[first], blank=[second])
    review.set_gold(manager, labels_in(dataset.documents.all(), only="gold"), False)
    assert_found(gold=[], blank=[second])


def test_a_job_on_documents_that_are_all_labelled_is_refused(dataset):
    give_label(make_page(dataset, ["Total"]).crops.get(), "Total")
    summaries.write_missing()
    with pytest.raises(Refused, match="is labelled or already in a job"):
        start(dataset)


def test_crops_that_are_to_be_cut_as_pages_stop_counting(manager, dataset, add):
    document = add("word.png", picture("Total"), Document.Kind.CROPS)
    summaries.write_missing()
    assert counts_of(dataset).words == 1
    cut_as_pages(manager, document)
    assert counts_of(dataset).words == 0


def test_a_change_while_a_summary_is_being_written_is_not_lost(dataset, page, monkeypatch):
    read = summaries._contents_of

    def read_and_then_label(ids):
        contents = read(ids)
        give_label(page.crops.latest("pk"), "note")
        return contents

    DocumentSummary.objects.all().delete()
    monkeypatch.setattr(summaries, "_contents_of", read_and_then_label)
    summaries.write_missing()
    assert summaries.ready().count() == 1
    assert seen(dataset)[:2] == (3, 2)


def test_the_check_finds_and_mends_a_wrong_summary(manager, dataset, page):
    DocumentSummary.objects.filter(document=page.document).update(labelled=2)
    assert [(each.kind, each.pk) for each in checking.differences(dataset)] == [
        ("document", page.document_id)
    ]
    checking.repair(manager, dataset)
    assert seen(dataset) == (3, 1, ["Total"])

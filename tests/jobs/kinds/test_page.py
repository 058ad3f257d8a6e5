import json

import pytest

from dropturk.datasets.models import Crop, Label, Origin, Split
from dropturk.jobs.actions import review
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import JobTotals
from ocr_bridge.page import quad_of
from tests.factories import give_label, make_page
from tests.jobs.crew import assert_consistent, start
from tests.jobs.kinds.helpers import start_job


@pytest.fixture
def page(dataset):
    return make_page(dataset, ["Total", "12.5O", "smudge"])


def open_page(worker, dataset):
    job = start_job(dataset, kind="page", shows_suggestion=True)
    [item] = lease(worker, job, 2).items

    def send(words, revision=0):
        detail = json.loads(json.dumps({"words": words}))
        return submit(worker, job, [Reply(item["lease"], detail=detail, revision=revision)])[0]

    return job, item["words"], send


def texts(page):
    return [crop.label.text for crop in page.crops.current().order_by("position")]


def test_the_answer_becomes_the_whole_truth_of_the_page(manager, dataset, page):
    first, second, smudge = page.crops.order_by("position")
    job, (total, amount, _), send = open_page(manager, dataset)
    drawn = {"quad": quad_of(100, 8, 150, 44), "text": "due"}
    moved = {"quad": quad_of(8, 66, 90, 98), "text": "12.50"}

    assert amount["text"] == "12.5O"
    assert send([total, drawn, moved]).refusal == ""

    page.refresh_from_db()
    assert page.is_complete
    assert texts(page) == ["Total", "due", "12.50"]
    assert [crop.line for crop in page.crops.current().order_by("position")] == [0, 0, 1]
    assert set(Crop.objects.filter(is_retired=True)) == {second, smudge}
    assert first.label.origin == Origin.SUGGESTED
    assert all(crop.image.data for crop in page.crops.all())
    assert lease(manager, job, 2).supply == Supply.FINISHED


def test_a_word_that_only_a_pages_typist_has_seen_is_not_certain(manager, dataset, page):
    word_job, _ = start(dataset)
    _, words, send = open_page(manager, dataset)
    send(words)
    review.correct(manager, page.crops.get(reading="12.5O"), "12.50")
    labels = Label.objects.order_by("crop__position")
    assert [label.confidence for label in labels] == [0.88, 1, 0.88]
    assert JobTotals.objects.get(job=word_job).estimated_accuracy == pytest.approx(0.92)
    assert_consistent(word_job)


def test_sending_it_again_changes_nothing_and_an_undo_corrects_it(manager, dataset, page):
    _, words, send = open_page(manager, dataset)
    drawn = {"quad": quad_of(100, 8, 150, 44), "text": "dew"}
    send([*words, drawn])
    send([*words, drawn])
    send([*words, drawn | {"text": "due"}], revision=1)
    assert page.crops.count() == 4
    assert texts(page)[-1] == "due"


def test_a_test_page_is_typed_blind(manager, dataset):
    page = make_page(dataset, ["Total"], split=Split.TEST)
    _, [word], send = open_page(manager, dataset)
    assert word["text"] == ""
    send([word | {"text": "Total"}])
    assert page.crops.get().label.origin == Origin.BLIND


def test_agreed_words_are_filled_in_and_a_reviewer_is_not_overruled(manager, dataset, page):
    for crop, origin in zip(page.crops.order_by("pk"), ["reviewed", "blind"], strict=False):
        give_label(crop, origin, origin=origin)
    _, words, send = open_page(manager, dataset)
    assert [word["text"] for word in words] == ["reviewed", "blind", "smudge"]
    send([word | {"text": "new"} for word in words])
    assert texts(page) == ["reviewed", "new", "new"]


def test_its_words_are_no_longer_asked_one_by_one(manager, dataset, page):
    word_job = start_job(dataset)
    _, words, send = open_page(manager, dataset)
    send(words[:2])
    assert lease(manager, word_job, 5).supply == Supply.FINISHED


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([{"quad": quad_of(0, 0, 9, 9)}], "Word 1: Type the word"),
        ([{"quad": quad_of(0, 0, 9, 9), "flag": "blank"}], "does not offer"),
        ([{"quad": quad_of(0, 0, 90_000, 9), "text": "a"}], "not on the page"),
        ([{"quad": quad_of(5, 5, 5, 9), "text": "a"}], "empty"),
        ([{"quad": quad_of(0, 0, 200, 170), "text": "a"}] * 9, "several times over"),
        ([{"quad": [1, 2], "text": "a"}], "not a page's words"),
        (None, "not a page's words"),
    ],
)
def test_a_faulty_page_is_refused_and_changes_nothing(manager, dataset, page, words, cause):
    _, _, send = open_page(manager, dataset)
    assert cause in send(words).refusal
    assert page.crops.current().count() == 3
    assert not Label.objects.exists()

"""Whatever someone takes back or does twice, all that followed from it follows suit."""

from decimal import Decimal

import pytest
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Flag, Label, Origin
from dropturk.jobs import actions
from dropturk.jobs.actions import review
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease, release, renew
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Alert, AnswerSlot, Task
from dropturk.jobs.models.answers import LONG_AGO
from dropturk.jobs.reports.attention import notices
from dropturk.jobs.reports.stages import Stage, followed_jobs, stage
from dropturk.jobs.reports.timeline import timeline
from dropturk.jobs.reports.workforces import workforce_of
from dropturk.jobs.upkeep import keep_up
from dropturk.workflows.retention import withdraw_document
from ocr_bridge.page import quad_of
from tests.factories import give_label, make_page, make_pool, make_user
from tests.jobs.crew import (
    add_gold,
    answer,
    assert_consistent,
    label_of,
    record_of,
    start,
    take,
    words,
)

CENT = Decimal("0.01")


@pytest.fixture
def crop(dataset):
    return make_page(dataset, ["Total"], confidence=0.3).crops.get()


def as_stored(crop):
    crop = Crop.objects.get(pk=crop.pk)
    return crop.rotation, crop.quad, bytes(crop.image.data), crop.reading, crop.script


def go_back(held, text="", revision=1, **reply):
    submit(held.worker, held.task.job, [Reply(held.pk, text, revision=revision, **reply)])


def stage_of(job):
    return stage(followed_jobs(job.owner).get(pk=job.pk))


def paid_job(dataset, people=1, **settings):
    pool = make_pool(*(make_user(Role.ANNOTATOR) for _ in range(people)), pay_per_answer=CENT)
    return start(dataset, pool=pool, **settings)


def test_a_task_that_is_leased_ten_times_is_paid_once(dataset):
    make_page(dataset, words(2))
    job, (worker,) = paid_job(dataset, overlap=1, budget=5 * CENT)
    held = []
    for _ in range(10):
        held += take(worker, job, 2)
        release(worker, job, [each.pk for each in held])
    submit(worker, job, [Reply(each.pk, "word") for each in held])

    assert (job.answers.count(), job.progress.answers, job.progress.spent) == (20, 2, 2 * CENT)
    assert (record_of(worker, job).answers, job.progress.done) == (2, 2)
    assert_consistent(job)


def test_skipped_tasks_cannot_be_answered_past_the_budget(dataset):
    make_page(dataset, words(8))
    job, (worker, _) = paid_job(dataset, 2, overlap=1, budget=2 * CENT)
    held = []
    while batch := take(worker, job, 8):
        release(worker, job, [each.pk for each in batch], skip=True)
        held += batch
    receipts = submit(worker, job, [Reply(each.pk, "word") for each in held])

    assert [bool(receipt.refusal) for receipt in receipts] == [False] * 2 + [True] * 6
    assert job.progress.spent == 2 * CENT


def lapse(leases):
    AnswerSlot.objects.filter(leases__in=leases).update(free_at=LONG_AGO)


@pytest.mark.parametrize("taken_since", [0, 1, 2])
def test_lapsed_leases_are_paid_only_from_what_is_left_of_the_budget(dataset, taken_since):
    make_page(dataset, words(8))
    job, (slow, other) = paid_job(dataset, 2, overlap=1, budget=3 * CENT)
    kept, *lapsed = take(slow, job, 3)
    lapse(lapsed)
    others = take(other, job, taken_since)
    receipts = submit(slow, job, [Reply(each.pk, "word") for each in [kept, *lapsed]])
    receipts += submit(other, job, [Reply(each.pk, "word") for each in others])

    refused = [receipt.lease for receipt in receipts if receipt.refusal]
    assert refused == [each.pk for each in lapsed[2 - taken_since :]]
    assert job.progress.spent == 3 * CENT
    assert_consistent(job)


def test_a_lapsed_lease_is_renewed_only_if_the_budget_still_covers_it(dataset):
    make_page(dataset, words(8))
    job, (slow, _) = paid_job(dataset, 2, overlap=1, budget=3 * CENT)
    lapse(held := take(slow, job, 3))
    job.budget = 2 * CENT
    assert len(renew(slow, job, [each.pk for each in held])) == 2


def test_a_typo_on_a_rotated_word_can_be_corrected(dataset, crop):
    job, (worker,) = start(dataset, 1, overlap=1)
    [held] = answer(worker, job, "Totl", detail={"turn": 180})
    go_back(held, "Total", detail={"turn": 180})
    assert (label_of(crop).text, as_stored(crop)[0]) == ("Total", 180)
    assert_consistent(job)


@pytest.mark.parametrize(
    "reply",
    [
        {"flag": Flag.MISORIENTED, "detail": {"turn": 90}},
        {"flag": Flag.NON_ENGLISH, "detail": {"script": "Cyrl"}},
        {"text": "Total", "detail": {"turn": 270}},
    ],
)
def test_going_back_restores_the_crop_exactly(dataset, crop, reply):
    job, (worker,) = start(dataset, 1, overlap=1)
    before = as_stored(crop)
    [held] = answer(worker, job, **reply)
    assert as_stored(crop) != before

    go_back(held, "Total")
    assert (as_stored(crop), label_of(crop).text) == (before, "Total")
    job.progress.refresh_from_db()
    assert (job.progress.tasks, stage_of(job)) == (1, Stage.FINISHED)
    assert_consistent(job)


def test_a_word_typed_after_a_rotation_returns_when_the_rotation_does(manager, dataset, crop):
    job, (first, second) = start(dataset, 2, overlap=1)
    answer(first, job, flag=Flag.MISORIENTED, detail={"turn": 90})
    answer(second, job, "Total")
    actions.pause_worker(manager, record_of(first, job))
    assert (label_of(crop), as_stored(crop)[0]) == (None, 0)
    actions.resume_worker(manager, record_of(first, job))
    assert (label_of(crop).text, as_stored(crop)[0]) == ("Total", 90)
    assert_consistent(job)


@pytest.mark.parametrize("first", ["reviewer", "worker"])
def test_a_crop_that_two_people_turn_is_turned_once(manager, dataset, crop, first):
    job, (worker,) = start(dataset, 1, overlap=1)
    [held] = take(worker, job)
    turns = [
        lambda: review.correct(manager, crop, "", Flag.MISORIENTED, {"turn": 90}, seen_rotation=0),
        lambda: go_back(held, revision=0, flag=Flag.MISORIENTED, detail={"turn": 90}),
    ]
    for turn in (turns if first == "reviewer" else turns[::-1]) * 2:
        turn()
    assert (as_stored(crop)[0], job.tasks.unfinished().count()) == (90, 1)
    assert_consistent(job)


def test_a_finished_job_asks_again_about_a_word_that_a_reviewer_rotates(manager, dataset, crop):
    job, (worker,) = start(dataset, 1, overlap=1)
    answer(worker, job, "Total")
    review.correct(manager, crop, "", Flag.MISORIENTED, {"turn": 180})
    assert (label_of(crop), stage_of(job)) == (None, Stage.RUNNING)

    review.take_back(manager, crop.decisions.get())
    assert (label_of(crop).text, as_stored(crop)[0], stage_of(job)) == ("Total", 0, Stage.FINISHED)
    assert_consistent(job)


@pytest.fixture
def dispute(dataset, crop):
    job, workers = start(dataset, 2)
    for worker, text in zip(workers, ["Paid", "Raid"], strict=True):
        answer(worker, job, text)
    return job.tasks.get(state=Task.State.REVIEW)


@pytest.mark.parametrize(("second_thought", "is_gold"), [("Pond", False), ("Raid", True)])
def test_a_decision_is_gold_only_while_a_worker_typed_it(manager, dispute, second_thought, is_gold):
    review.decide(manager, dispute, "Paid")
    assert label_of(dispute.crop).is_gold
    review.correct(manager, dispute.crop, second_thought)
    assert label_of(dispute.crop).is_gold == is_gold
    assert_consistent(dispute.job)


def test_reviews_are_taken_back_one_by_one_down_to_the_dispute(manager, dispute):
    crop = dispute.crop
    review.decide(manager, dispute, "Paid")
    for _ in range(2):
        review.correct(manager, crop, "Pond")
    older, newer = crop.decisions.order_by("pk")
    with pytest.raises(Refused, match="has changed"):
        review.take_back(manager, older)

    review.take_back(manager, newer)
    assert label_of(crop).text == "Paid"
    review.take_back(manager, older)
    assert (label_of(crop), stage_of(dispute.job)) == (None, Stage.REVIEW)
    assert_consistent(dispute.job)


def test_a_label_is_charted_once_however_often_its_worker_is_paused(manager, dataset):
    make_page(dataset, words(5))
    job, (worker, _) = start(dataset, 2, overlap=1)
    answer(worker, job, count=5)
    for act in (actions.pause_worker, actions.resume_worker) * 2:
        act(manager, record_of(worker, job))
    assert sum(period.closed for period in timeline(job.hourly_work.all()).steps) == 5


def test_a_job_is_out_of_budget_for_as_long_as_it_is(manager, dataset):
    make_page(dataset, words(5))
    job, (worker,) = paid_job(dataset, overlap=1)
    answer(worker, job, count=3)
    actions.steer_job(manager, job, priority=0, budget=CENT)
    assert stage_of(job) == Stage.OUT_OF_BUDGET

    assert not take(worker, job)
    actions.dismiss_alert(manager, job.alerts.get(kind=Alert.Kind.BUDGET))
    assert stage_of(job) == Stage.OUT_OF_BUDGET
    actions.steer_job(manager, job, priority=0, budget=4 * CENT)
    assert stage_of(job) == Stage.RUNNING


def test_a_job_that_awaits_review_hands_out_work_only_by_running_again(manager, dataset, crop):
    job, (first,) = start(dataset, 1, overlap=2)
    answer(first, job, "Total")
    keep_up(job)
    assert (stage_of(job), job.slots.filter(is_wanted=True).count()) == (Stage.REVIEW, 0)

    actions.pause_job(manager, job)
    job.pool.members.add(second := make_user(Role.ANNOTATOR))
    job.refresh_from_db()
    keep_up(job)
    assert (stage_of(job), lease(second, job, 1).supply) == (Stage.PAUSED, Supply.PAUSED)

    actions.resume_job(manager, job)
    job.refresh_from_db()
    keep_up(job)
    assert (stage_of(job), job.progress.open) == (Stage.RUNNING, 1)
    assert_consistent(job)


def test_a_pause_that_leaves_too_few_is_noticed_and_agreed_words_can_be_accepted(manager, dataset):
    make_page(dataset, words(4))
    job, (first, second, third) = start(dataset, overlap=3)
    answer(third, job)
    actions.pause_worker(manager, record_of(third, job))
    followed = followed_jobs(manager).get(pk=job.pk)
    assert (workforce_of(followed).ready, workforce_of(followed).members) == (2, 3)
    assert "short_handed" in [notice.kind for notice in notices([followed], timezone.now())]

    answer(first, job, count=4)
    answer(second, job, count=3)
    answer(second, job, "other")
    keep_up(job)
    assert job.progress.in_review == 4
    assert [review.accept_majorities(manager, job) for _ in range(2)] == [3, 0]
    assert {(label.origin, label.is_gold) for label in Label.objects.all()} == {
        (Origin.BLIND, False)
    }
    assert_consistent(job)


def test_a_withdrawal_leaves_true_figures_and_all_pay(manager, dataset):
    first, _ = (make_page(dataset, words(count)) for count in (3, 2))
    job, (worker,) = paid_job(dataset, overlap=1)
    answer(worker, job, count=5)
    withdraw_document(manager, first.document)

    job.progress.refresh_from_db()
    assert (job.progress.done, job.progress.answers_per_word) == (2, 1)
    assert (record_of(worker, job).answers, job.progress.spent) == (5, 5 * CENT)
    assert_consistent(job)


def test_suspect_gold_is_cleared_when_a_worker_takes_their_mistake_back(dataset):
    make_page(dataset, words(60))
    [crop] = add_gold(dataset, ["Total"])
    give_label(crop, "Totals", is_gold=True)
    job, workers = start(dataset)
    held = [each for worker in workers for each in answer(worker, job, count=10)]
    assert job.gold.get().is_suspect

    go_back(next(each for each in held if each.task.crop == crop), "Totals")
    assert (job.gold.get().is_suspect, job.alerts.filter(closed_at=None).count()) == (False, 0)
    assert_consistent(job)


def type_page(held, texts, revision=0):
    crops = held.task.page.crops.order_by("pk")
    boxes = [crop.quad for crop in crops[:2]] + [quad_of(100, 8, 150, 44)]
    typed = [{"quad": box, "text": text} for box, text in zip(boxes, texts, strict=True) if text]
    go_back(held, revision=revision, detail={"words": typed})


def test_a_box_that_is_put_back_on_a_page_has_its_reviewed_label_again(manager, dataset):
    page = make_page(dataset, ["Total", "12.50"])
    review.correct(manager, kept := page.crops.first(), "TOTAL")
    job, (worker,) = start(dataset, 1, kind="page")
    [held] = take(worker, job)
    type_page(held, ["", "12.50", "due"])
    type_page(held, ["Total", "12.50", ""], revision=1)

    assert [crop.label.text for crop in page.crops.current().order_by("pk")] == ["TOTAL", "12.50"]
    assert page.crops.current().first() == kept
    assert_consistent(job)


def test_a_paused_typists_page_is_asked_again(manager, dataset):
    page = make_page(dataset, ["Total", "12.50"])
    job, (worker, _) = start(dataset, 2, kind="page")
    type_page(*take(worker, job), ["asdf", "asdf", ""])
    for act, labels, open_pages in (actions.pause_worker, 0, 1), (actions.resume_worker, 2, 0):
        act(manager, record_of(worker, job))
        page.refresh_from_db()
        job.progress.refresh_from_db()
        assert (Label.objects.count(), job.progress.open) == (labels, open_pages)
        assert page.is_complete == (not open_pages)
        assert_consistent(job)

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Origin, Split
from dropturk.jobs import actions
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease, outlook, release, renew
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Alert, AnswerSlot, Task
from dropturk.jobs.outcomes import holding
from dropturk.jobs.upkeep import keep_up
from dropturk.workflows.retention import withdraw_document
from tests.factories import give_label, make_page, make_pool, make_user
from tests.jobs.crew import answer, assert_consistent, label_of, record_of, start, take, words


@pytest.fixture
def crop(dataset):
    return make_page(dataset, ["Total"], confidence=0.99).crops.get()


def test_one_person_who_agrees_with_a_sure_model_is_enough(dataset, crop):
    job, (first, *_) = start(dataset, target=0.98)
    answer(first, job, "Total")
    assert (label_of(crop).text, label_of(crop).origin) == ("Total", Origin.BLIND)
    assert job.progress.answers_per_word == 1


def test_disagreement_with_the_model_gets_a_second_person(dataset, crop):
    job, (first, second, _) = start(dataset, target=0.9)
    answer(first, job, "0012")
    assert label_of(crop) is None
    assert lease(first, job, 1).supply == Supply.FINISHED
    answer(second, job, "0012")
    assert label_of(crop).text == "0012"
    assert_consistent(job)


def test_an_accepted_suggestion_is_not_enough_and_the_next_person_types_blind(dataset, crop):
    crop.confidence = 0.79
    crop.save()
    job, (first, second, _) = start(dataset, suggests=True, target=0.97)
    assert answer(first, job, "Total")[0].suggestion == "Total"
    assert answer(second, job, "Total")[0].suggestion == ""
    assert label_of(crop).origin == Origin.SUGGESTED


def test_a_test_sample_gets_no_suggestion_and_no_model_vote(dataset):
    crop = make_page(dataset, ["Total"], split=Split.TEST, confidence=0.99).crops.get()
    job, (first, second, _) = start(dataset, suggests=True, target=0.98)
    assert answer(first, job, "Total")[0].suggestion == ""
    assert label_of(crop) is None
    answer(second, job, "Total")
    assert label_of(crop).origin == Origin.BLIND
    assert job.progress.bands == {}


def test_fixed_overlap_asks_everyone_and_a_repeated_answer_counts_once(dataset, crop):
    job, workers = start(dataset, overlap=3)
    for worker, text in zip(workers, ["0012", "0012", "0O12"], strict=True):
        assert label_of(crop) is None
        [held] = take(worker, job, 10)
        for _ in range(2):
            submit(worker, job, [Reply(held.pk, text)] * 2)
    assert label_of(crop).text == "0012"
    assert job.answers.count() == job.progress.answers == 3


def test_fixed_overlap_finishes_tasks_as_it_goes(dataset):
    make_page(dataset, words(6))
    job, workers = start(dataset, overlap=3)
    for worker in workers:
        answer(worker, job, count=2)
    assert job.progress.done == 2


def test_five_different_answers_go_to_review(dataset, crop):
    job, workers = start(dataset, 6)
    for worker, text in zip(workers, ["one", "22", "three", "FOUR", "5ive", "six"], strict=True):
        answer(worker, job, text)
    assert (job.tasks.get().state, job.answers.count()) == (Task.State.REVIEW, 5)


def test_a_dispute_that_nobody_is_left_to_answer_goes_to_review(dataset, crop):
    job, (first, second) = start(dataset, 2)
    answer(first, job, "one")
    answer(second, job, "22")
    assert job.progress.in_review == 1


def test_a_task_that_everyone_skips_goes_to_review(dataset, crop):
    job, workers = start(dataset, 2)
    for worker in workers:
        assert job.tasks.get().state == Task.State.OPEN
        release(worker, job, [held.pk for held in take(worker, job)], skip=True)
        assert lease(worker, job, 1).supply == Supply.FINISHED
    assert job.tasks.get().state == Task.State.REVIEW
    assert_consistent(job)


def test_a_job_does_not_hang_when_its_last_free_worker_leaves(dataset, crop):
    job, (first, second) = start(dataset, 2, overlap=2)
    answer(first, job, "Total")
    job.pool.members.remove(second)
    keep_up(job)
    assert job.progress.in_review == 1


@pytest.mark.parametrize("overlap", [2, None])
def test_someone_who_turns_up_later_is_given_what_was_stranded(dataset, crop, overlap):
    job, (first,) = start(dataset, 1, overlap=overlap, target=0.95)
    answer(first, job, "0012")
    keep_up(job)
    assert job.tasks.get().state == Task.State.REVIEW
    job.pool.members.add(second := make_user(Role.ANNOTATOR))
    assert outlook(second, job).supply == Supply.MORE
    answer(second, job, "0012")
    assert (label_of(crop).text, job.progress.in_review) == ("0012", 0)
    assert_consistent(job)


def test_work_waits_while_nobody_at_all_may_do_it(dataset, crop):
    job, _ = start(dataset)
    job.pool.members.clear()
    keep_up(job)
    assert job.tasks.get().state == Task.State.OPEN


def test_an_undo_supersedes_even_after_the_task_closed(dataset, crop):
    job, (first, *_) = start(dataset, target=0.98)
    [held] = answer(first, job, "Total")
    submit(first, job, [Reply(held.pk, "Totals", revision=2), Reply(held.pk, "x", revision=1)])
    assert label_of(crop) is None
    assert [a.text for a in job.answers.counted()] == ["Totals"]
    assert (job.answers.count(), job.progress.answers) == (3, 1)
    assert_consistent(job)


def test_a_lapsed_lease_goes_to_another_and_the_late_answer_is_kept_uncounted(dataset, crop):
    job, (first, second, _) = start(dataset, overlap=1)
    [late] = take(first, job)
    assert lease(second, job, 1).supply == outlook(second, job).supply == Supply.HELD
    AnswerSlot.objects.update(free_at=timezone.now() - timedelta(seconds=1))
    answer(second, job, "Total")
    assert renew(first, job, [late.pk]) == []
    [receipt] = submit(first, job, [Reply(late.pk, "late")])
    assert not receipt.refusal
    assert (job.answers.count(), job.answers.counted().count()) == (2, 1)
    assert label_of(crop).text == "Total"


def test_another_persons_lease_is_refused(dataset, crop):
    job, (first, second, _) = start(dataset)
    [held] = take(first, job)
    assert submit(second, job, [Reply(held.pk, "Total")])[0].refusal
    assert not job.answers.exists()


def test_an_imported_label_closes_the_task_and_is_never_overwritten(dataset, crop):
    job, (first, *_) = start(dataset, overlap=1)
    [held] = take(first, job)
    give_label(crop, "TOTAL")
    submit(first, job, [Reply(held.pk, "Total")])
    assert (label_of(crop).text, job.progress.done) == ("TOTAL", 1)


def test_the_budget_is_never_overspent_and_raising_it_lets_work_go_on(manager, dataset):
    make_page(dataset, words(10))
    pool = make_pool(
        make_user(Role.ANNOTATOR), make_user(Role.ANNOTATOR), pay_per_answer=Decimal("0.1")
    )
    job, (first, second) = start(dataset, pool=pool, overlap=1, budget=Decimal("0.45"))
    held = take(first, job, 10)
    assert (len(held), lease(second, job, 10).supply) == (4, Supply.HELD)
    submit(first, job, [Reply(one.pk, "x") for one in held])
    assert lease(second, job, 10).supply == Supply.PAUSED
    assert (job.progress.spent, job.alerts.get().kind) == (Decimal("0.4"), Alert.Kind.BUDGET)
    actions.steer_job(manager, job, priority=0, budget=None)
    assert len(take(second, job, 10)) == 6


def test_idle_time_is_not_paid_and_pay_outlives_a_withdrawal(dataset, crop):
    pool = make_pool(worker := make_user(Role.ANNOTATOR), pay_per_hour=Decimal(60))
    job, _ = start(dataset, pool=pool, overlap=1)
    answer(worker, job, "Total", milliseconds=9_000_000)
    withdraw_document(crop.document.uploader, crop.document)
    job.progress.refresh_from_db()
    assert (job.progress.tasks, job.progress.done, record_of(worker, job).pay) == (0, 0, 1)


def test_doubtful_words_come_first_but_not_the_same_one_over_and_over(dataset):
    for readings, confidence in (["sure"], 0.99), (["same"] * 5, 0.3), (["other"], 0.35):
        make_page(dataset, readings, confidence=confidence)
    job, _ = start(dataset, doubtful_first=True, limit=3)
    assert [task.crop.reading for task in job.tasks.order_by("pk")] == ["same", "other", "same"]


def test_new_words_join_a_running_job_once(manager, dataset, crop):
    job, _ = start(dataset)
    make_page(dataset, words(3))
    assert actions.count_new_words(job) == 3
    assert [actions.add_new_words(manager, job) for _ in range(2)] == [3, 0]
    assert_consistent(job)
    with pytest.raises(Refused, match="already in a job"):
        start(dataset)


@pytest.mark.parametrize("settings", [{"overlap": 0}, {"target": 1.0}, {"budget": Decimal(-1)}])
def test_senseless_settings_are_refused(dataset, crop, settings):
    with pytest.raises(Refused):
        start(dataset, **settings)


def test_a_held_task_is_offered_only_once_released(dataset, crop):
    job, (first, *_) = start(dataset)
    holding.hold_tasks(job, job.tasks.all())
    assert not take(first, job)
    assert_consistent(job)
    holding.release_tasks(job, job.tasks.all())
    assert take(first, job)
    assert_consistent(job)


def test_the_budget_holds_when_pay_is_by_the_hour(dataset):
    make_page(dataset, words(10))
    pool = make_pool(worker := make_user(Role.ANNOTATOR), pay_per_hour=Decimal(60))
    job, _ = start(dataset, pool=pool, overlap=1, budget=Decimal(3))
    assert len(answer(worker, job, count=10, milliseconds=60_000)) == 3
    assert job.progress.spent == 3


@pytest.mark.privacy
def test_an_expired_data_set_is_shown_to_nobody(dataset, crop):
    job, (worker, *_) = start(dataset)
    job.dataset.expires_at = timezone.now()
    assert lease(worker, job, 1).supply == Supply.BARRED

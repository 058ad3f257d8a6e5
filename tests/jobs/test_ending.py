from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied

from dropturk.accounts.models import Role
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Label
from dropturk.jobs import actions
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease, release, renew
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Job
from dropturk.jobs.reports.stages import Stage, followed_jobs, stage
from tests.factories import make_page, make_pool, make_user
from tests.jobs.crew import answer, assert_consistent, start, take, words


@pytest.fixture
def job(dataset):
    make_page(dataset, words(5))
    pool = make_pool(*(make_user(Role.ANNOTATOR) for _ in range(2)), pay_per_answer=Decimal(1))
    return start(dataset, pool=pool, overlap=2)[0]


@pytest.fixture
def workers(job):
    return list(job.pool.members.order_by("pk"))


def test_ending_keeps_labels_and_pay_and_frees_the_rest(manager, dataset, job, workers):
    answer(workers[0], job, count=3)
    answer(workers[1], job, count=2)
    assert [actions.end_job(manager, job) for _ in range(2)] == [3, 0]

    ended = followed_jobs(manager).get()
    assert (stage(ended), ended.progress.spent, Label.objects.count()) == (Stage.ENDED, 5, 2)
    assert lease(workers[1], ended, 5).supply == Supply.FINISHED
    assert Event.objects.filter(action="ended").count() == 1
    assert start(dataset)[0].progress.tasks == 3
    assert_consistent(job)


def test_what_was_in_hand_when_it_ended_is_kept_and_paid(manager, job, workers):
    [held] = take(workers[0], job)
    actions.end_job(manager, Job.objects.get())
    [receipt] = submit(workers[0], job, [Reply(held.pk, "word")])
    assert (receipt.refusal, job.answers.get().slot, job.progress.spent) == ("", None, 1)
    assert_consistent(job)


def test_an_undo_after_the_end_frees_its_word_and_asks_nobody(manager, dataset, job, workers):
    [held] = answer(workers[0], job)
    answer(workers[1], job)
    actions.end_job(manager, Job.objects.get())
    submit(workers[0], job, [Reply(held.pk, "other", revision=1)])
    assert (Label.objects.count(), job.progress.tasks) == (0, 0)
    assert start(dataset)[0].progress.tasks == 5
    assert_consistent(job)


def test_an_ended_job_takes_no_more_words_and_no_other_workforce(manager, dataset, job):
    actions.end_job(manager, job)
    with pytest.raises(Refused, match="has ended"):
        actions.add_new_words(manager, job)
    with pytest.raises(Refused, match="has ended"):
        actions.change_workforce(manager, job, make_pool())


def test_a_job_can_be_deleted_only_while_nobody_has_worked_on_it(manager, dataset, job, workers):
    [held] = take(workers[0], job)
    with pytest.raises(Refused, match="right now"):
        actions.delete_job(manager, job)
    release(workers[0], job, [held.pk])
    actions.delete_job(manager, job)
    assert (Job.objects.count(), Crop.objects.count()) == (0, 5)

    job, (worker, *_) = start(dataset)
    answer(worker, job)
    with pytest.raises(Refused, match="Work has been done"):
        actions.delete_job(manager, job)
    assert Job.objects.get().ended_at is None


def test_only_a_job_with_no_work_is_archived_and_it_can_come_back(manager, job):
    with pytest.raises(Refused, match="End it first"):
        actions.archive_job(manager, job)
    actions.end_job(manager, job)
    actions.archive_job(manager, job)
    assert not Job.objects.listed()
    actions.archive_job(manager, job, is_archived=False)
    assert Job.objects.listed().get() == job


def test_another_pool_takes_over_where_the_first_left_off(manager, job, workers):
    answer(workers[0], job, count=5)
    held = take(workers[1], job, 5)
    actions.change_workforce(manager, job, make_pool(successor := make_user(Role.ANNOTATOR)))

    assert renew(workers[1], job, [each.pk for each in held]) == []
    assert lease(workers[1], job, 1).supply == Supply.BARRED
    answer(successor, job, count=5)
    assert (Label.objects.count(), job.progress.spent) == (5, 5)
    assert_consistent(job)


@pytest.mark.privacy
def test_a_job_is_not_handed_to_a_crowd_or_changed_by_a_stranger(manager, job):
    with pytest.raises(Refused, match="crowd"):
        actions.change_workforce(manager, job, make_pool(is_outside=True))
    for act in actions.end_job, actions.delete_job, actions.archive_job:
        with pytest.raises(PermissionDenied):
            act(make_user(Role.MANAGER), job)

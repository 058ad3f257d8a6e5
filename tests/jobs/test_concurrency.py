from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal
from threading import Barrier

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models import Count
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.base.group_commit import GroupCommit
from dropturk.jobs.answers import submit, submitting
from dropturk.jobs.answers.receipts import ANSWERED_ELSEWHERE
from dropturk.jobs.dispatch import Supply, lease
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, AnswerSlot, Job, Task
from tests.factories import make_page, make_pool, make_user
from tests.jobs.crew import answer, assert_consistent, start, take, words


def at_once(work, arguments):
    """Run `work` on each argument, in threads with their own connections that start together."""
    barrier = Barrier(len(arguments))

    def run(argument):
        barrier.wait()
        try:
            return work(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(run, arguments))


@pytest.fixture(params=["one process", "a process each"])
def web_processes(request, monkeypatch):
    """Requests in one process share a commit. Between processes, only the database keeps order."""
    if request.param == "a process each":
        monkeypatch.setattr(submitting._deliveries, "run", lambda *given: GroupCommit().run(*given))


@pytest.mark.django_db(transaction=True)
def test_racing_workers_with_two_tabs_each_never_exceed_the_overlap(dataset, web_processes):
    make_page(dataset, words(30))
    job, workers = start(dataset, 4, overlap=3)

    def work(worker):
        own = Job.objects.get(pk=job.pk)
        while (batch := lease(worker, own, 4)).supply != Supply.FINISHED:
            submit(worker, own, [Reply(item["lease"], "same") for item in batch.items])

    at_once(work, workers * 2)
    counts = job.tasks.annotate(
        given=Count("leases"), people=Count("leases__worker", distinct=True)
    )
    assert {(task.state, task.given, task.people) for task in counts} == {(Task.State.DONE, 3, 3)}
    assert job.answers.counted().count() == job.answers.count() == 90
    assert_consistent(job)


@pytest.mark.django_db(transaction=True)
def test_racing_retries_and_lapsed_leases_fill_a_place_once(dataset, web_processes):
    make_page(dataset, ["Total"])
    job, workers = start(dataset, 3, overlap=1)
    held = []
    for worker in workers:
        held += take(worker, job)
        AnswerSlot.objects.update(free_at=timezone.now() - timedelta(seconds=1))
    at_once(lambda one: submit(one.worker, job, [Reply(one.pk, "Total")]), held * 2)
    assert (job.answers.count(), job.answers.counted().count()) == (3, 1)


@pytest.mark.django_db(transaction=True)
def test_racing_workers_are_not_promised_the_same_money(dataset):
    make_page(dataset, words(30))
    pool = make_pool(*(make_user(Role.ANNOTATOR) for _ in range(6)), pay_per_answer=Decimal(1))
    job, workers = start(dataset, pool=pool, overlap=1, budget=Decimal(7))
    assert sum(at_once(lambda worker: len(lease(worker, job, 5).items), workers)) == 7


def test_requests_that_share_a_commit_each_get_their_own_receipts(dataset):
    make_page(dataset, ["Total"])
    job, (first, second, stranger) = start(dataset, overlap=2)
    [mine], [theirs] = take(first, job), take(second, job)
    sent = [
        (first, Reply(mine.pk, "Total")),
        (stranger, Reply(theirs.pk, "Stolen")),
        (second, Reply(theirs.pk, "Total")),
        (first, Reply(mine.pk, "Total")),
        (first, Reply(mine.pk, "From another tab")),
    ]
    group = [submitting.Delivery(who, Job.objects.get(pk=job.pk), [said]) for who, said in sent]
    submitting._store(job, lambda: group)

    assert [receipt.refusal or receipt.unused for each in group for receipt in each.receipts] == [
        "",
        "This task has been withdrawn.",
        "",
        "",
        ANSWERED_ELSEWHERE,
    ]
    stored = job.answers.counted().order_by("pk").values_list("worker", "text")
    assert list(stored) == [(first.pk, "Total"), (second.pk, "Total")]
    assert {each.job.progress.done for each in group} == {1}
    assert_consistent(job)


def test_the_database_itself_refuses_a_second_answer_in_a_place(dataset):
    make_page(dataset, ["Total"])
    job, (first, second, _) = start(dataset, overlap=2)
    [mine], [theirs] = answer(first, job), take(second, job)
    for worker, slot in (second, mine.slot), (first, theirs.slot):
        with pytest.raises(IntegrityError), transaction.atomic():
            Answer.objects.create(lease=theirs, job=job, task=mine.task, worker=worker, slot=slot)


def test_a_batch_costs_no_more_queries_than_one_task(dataset):
    make_page(dataset, words(60))
    job, (worker, *_) = start(dataset, overlap=1)
    answer(worker, job)
    counts = []
    for size in 3, 40:
        with CaptureQueriesContext(connection) as queries:
            items = lease(worker, job, size).items
            submit(worker, job, [Reply(item["lease"], "x") for item in items])
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 32

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models import Count
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dropturk.jobs import watching
from dropturk.jobs.answering import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.leasing import Supply, lease, release
from dropturk.jobs.models import Answer, Job, Place, Task
from dropturk.jobs.upkeep import keep_up
from tests.factories import make_page
from tests.jobs.crew import add_gold, answer, assert_books_balance, start, take, words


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


@pytest.mark.django_db(transaction=True)
def test_racing_workers_with_two_tabs_each_never_exceed_the_overlap(dataset):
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
    assert_books_balance(job)


@pytest.mark.django_db(transaction=True)
def test_racing_retries_and_lapsed_leases_fill_a_place_once(dataset):
    make_page(dataset, ["Total"])
    job, workers = start(dataset, 3, overlap=1)
    held = []
    for worker in workers:
        held += take(worker, job)
        Place.objects.update(free_at=timezone.now() - timedelta(seconds=1))
    at_once(lambda one: submit(one.worker, job, [Reply(one.pk, "Total")]), held * 2)
    assert (job.answers.count(), job.answers.counted().count()) == (3, 1)


def test_the_database_itself_refuses_a_second_answer_in_a_place(dataset):
    make_page(dataset, ["Total"])
    job, (first, second, _) = start(dataset, overlap=2)
    [mine], [theirs] = answer(first, job), take(second, job)
    for worker, place in (second, mine.place), (first, theirs.place):
        with pytest.raises(IntegrityError), transaction.atomic():
            Answer.objects.create(lease=theirs, job=job, task=mine.task, worker=worker, place=place)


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


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 10_000), overlap=st.sampled_from([None, 1, 2]))
def test_the_books_balance_after_any_run_of_events(manager, dataset, seed, overlap):
    rng = random.Random(seed)
    with transaction.atomic():
        make_page(dataset, ["a"] * 5)
        add_gold(dataset, ["a"] * 2)
        job, workers = start(dataset, overlap=overlap, suggests=True)
        held = []
        for revision in range(25):
            held += take(rng.choice(workers), job, 2)
            one = rng.choice(held)
            event = rng.choice(["answer"] * 6 + ["blank", "skip", "lapse", "pause", "resume"])
            if event == "answer":
                submit(one.worker, job, [Reply(one.pk, rng.choice("aab"), revision=revision)])
            elif event == "blank":
                submit(one.worker, job, [Reply(one.pk, flag="blank", revision=revision)])
            elif event == "skip":
                release(one.worker, job, [one.pk], skip=True)
            elif event == "lapse":
                Place.objects.update(free_at=timezone.now())
            else:
                act = getattr(watching, f"{event}_worker")
                act(manager, job.standings.get(worker=one.worker))
        keep_up(job)
        assert_books_balance(job)
        for task in job.tasks.exclude(state=Task.State.GOLD):
            assert hasattr(task.crop, "label") == (task.state == Task.State.DONE)
        transaction.set_rollback(True)

"""Freeing a job's unfinished words for other jobs."""

from collections.abc import Collection

from django.db.models import Count, QuerySet

from dropturk.jobs.models import Job, Task
from dropturk.jobs.outcomes.amounts import STATE_TOTALS
from dropturk.jobs.outcomes.ledger import Ledger, open_job
from dropturk.jobs.outcomes.settlement import Settlement, in_batches, settle_crops


def end(job: Job) -> int | None:
    """Cancel all that is unfinished, and say how much that was. None if it had ended already."""
    with open_job(job) as ledger:
        fresh = ledger.job(job.pk)
        if fresh.ended_at:
            return None
        job.ended_at = fresh.ended_at = ledger.now
        fresh.save(update_fields=["ended_at"])
        job.slots.close()
        job.alerts.filter(closed_at=None, worker=None).update(closed_at=ledger.now)
        unfinished = job.tasks.unfinished()
        answered = set(unfinished.exclude(answers=None).values_list("pk", flat=True))
        for ids in in_batches(answered):
            settlement = Settlement.of_task_ids(ledger, ids)
            for pk in ids:
                settlement.move(settlement.tasks[pk], Task.State.CANCELLED)
            settlement.settle()
        _uncount(ledger, job, unfinished)
        untouched = unfinished.update(state=Task.State.CANCELLED, is_stranded=False)
        _revisit_cancelled_tasks(ledger)
    return untouched + len(answered)


def give_back(job: Job, states: Collection[Task.State]) -> int:
    """Delete the job's unanswered tasks in these states, and say how many. The job carries on.

    An answer is never erased, so a task that has one goes to review instead.
    """
    with open_job(job) as ledger:
        tasks = job.tasks.filter(state__in=states)
        for ids in in_batches(set(tasks.exclude(answers=None).values_list("pk", flat=True))):
            settlement = Settlement.of_task_ids(ledger, ids)
            for pk in ids:
                settlement.move(settlement.tasks[pk], Task.State.REVIEW)
            settlement.settle()
        _uncount(ledger, job, tasks)
        freed = tasks.delete()[1].get(Task._meta.label, 0)
        _revisit_cancelled_tasks(ledger)
    return freed


def _uncount(ledger: Ledger, job: Job, untouched: QuerySet[Task]) -> None:
    """Take unfinished tasks that have no answers out of the totals, without loading each."""
    totals = ledger.totals(job.pk)
    for state, count in untouched.values_list("state").annotate(Count("pk")):
        totals.tasks -= count
        if total := STATE_TOTALS.get(state):
            setattr(totals, total, getattr(totals, total) - count)


def _revisit_cancelled_tasks(ledger: Ledger) -> None:
    """A task in another job may have been cancelled only because a freed one took its crop."""
    running = ledger.dataset.jobs.filter(ended_at=None)
    cancelled = Task.objects.filter(job__in=running, state=Task.State.CANCELLED, page=None)
    settle_crops(ledger, set(cancelled.values_list("crop", flat=True)))

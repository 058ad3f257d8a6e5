"""Moving tasks into review and out of it, other than by a decision."""

from collections.abc import Callable

from django.db.models import QuerySet

from dropturk.jobs.models import Job, Lease, Task
from dropturk.jobs.outcomes.ledger import Ledger, open_job
from dropturk.jobs.outcomes.settlement import AT_A_TIME, Settlement
from dropturk.jobs.outcomes.voting import majority


def _first(ledger: Ledger, tasks: QuerySet[Task]) -> tuple[Settlement, list[Task]]:
    ids = list(tasks.order_by("pk").values_list("pk", flat=True)[:AT_A_TIME])
    settlement = Settlement.of_task_ids(ledger, ids)
    return settlement, [settlement.tasks[pk] for pk in ids]


def strand_open_tasks(job: Job, is_exhausted: Callable[[], bool]) -> None:
    """Send what is open to review, for as long as nobody has anything left to answer."""
    waiting = job.tasks.filter(state=Task.State.OPEN)
    while waiting.exists() and is_exhausted():
        with open_job(job) as ledger:
            if not is_exhausted():  # An answer has opened something new meanwhile.
                return
            settlement, tasks = _first(ledger, waiting)
            for task in tasks:
                settlement.strand(task)
            settlement.settle()


def reopen(job: Job, tasks: QuerySet[Task], *, forget_skips: bool = False) -> int:
    """Send those of these tasks that are in review back to the workers. Says how many."""
    waiting, count = tasks.filter(job=job, state=Task.State.REVIEW), 0
    while waiting.exists():
        with open_job(job) as ledger:
            settlement, chosen = _first(ledger, waiting)
            if forget_skips:
                Lease.objects.filter(task__in=chosen, is_skipped=True).update(is_skipped=False)
            for task in chosen:
                missing = task.job.answers_at_first - len(settlement.voters(task))
                settlement.ask(task, max(1, missing))
            settlement.settle()
        count += len(chosen)
    return count


def accept_majorities(job: Job, tasks: QuerySet[Task]) -> int:
    """Close those in review on which most of the answers agree, however few. Says how many."""
    waiting = tasks.filter(job=job, state=Task.State.REVIEW, crop__isnull=False)
    count, after = 0, 0
    while True:
        with open_job(job) as ledger:
            settlement, chosen = _first(ledger, waiting.filter(pk__gt=after))
            if not chosen:
                return count
            agreed = [t for t in chosen if majority([a.reading for a in settlement.voters(t)])]
            for task in agreed:
                task.is_accepted = True
            settlement.settle(recount=[task.pk for task in agreed])
        count, after = count + len(agreed), chosen[-1].pk

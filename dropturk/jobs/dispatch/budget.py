"""How many more tasks a job's budget covers. Each task in someone's hand has its pay set aside."""

from datetime import datetime

from dropturk.jobs.models import Job, JobTotals
from dropturk.jobs.outcomes.ledger import lock_outcomes
from dropturk.jobs.workers import pay


def covers(job: Job, count: int, now: datetime) -> int:
    """How many of `count` more tasks could be handed out."""
    if not pay.is_budgeted_by_answer(job):
        return count
    return pay.affordable(job, count, JobTotals.objects.get(job=job).spent, now)


def reserve(job: Job, count: int, now: datetime) -> int:
    """The same, and nobody else can be promised that money until the transaction ends.

    It takes the data set's lock, so call it before locking any other row.
    """
    if pay.is_budgeted_by_answer(job):
        lock_outcomes(job.dataset_id)
    return covers(job, count, now)

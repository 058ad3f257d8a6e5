"""Whether a job has work for a person, and what to tell them when it has none."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.jobs import queries
from dropturk.jobs.kinds.protocol import Item
from dropturk.jobs.models import Job, WorkerRecord
from dropturk.jobs.workers.eligibility import job_barrier


class Supply(StrEnum):
    """What to tell a person whose batch has run out."""

    MORE = "more"
    HELD = "held"  # What is left is leased to others, or to another tab.
    FINISHED = "finished"
    PAUSED = "paused"
    BARRED = "barred"


@dataclass(frozen=True, slots=True)
class Batch:
    items: list[Item]
    supply: Supply
    message: str = ""


OUT_OF_BUDGET = Batch([], Supply.PAUSED, "This job has reached its budget.")
WORKER_PAUSED = Batch([], Supply.PAUSED, "Your work is paused until a manager looks.")
FAILED_PRACTICE = Batch(
    [],
    Supply.PAUSED,
    "You did not pass this job's practice round. Your mistakes are under My work, and a manager "
    "can let you take it again.",
)
TOO_FAST = Batch(
    [], Supply.PAUSED, "Confidential work comes at a limited pace. More is on its way."
)


class Access(NamedTuple):
    """How much of a job a person may be shown at this moment."""

    # Set when it is nothing at all.
    refusal: Batch | None = None
    # Set when it is only their own uploads.
    barred_because: str | None = None
    has_withdrawals: bool = False
    is_paused: bool = False


def access_to(job: Job, worker: User) -> Access:
    facts = queries.circumstances(worker, job.pk, timezone.now())
    if not (facts and (facts.credentials.is_member if job.pool_id else worker.pk == job.owner_id)):
        return Access(Batch([], Supply.BARRED, "This job is not meant for you."))
    if job.dataset.has_expired:
        return Access(Batch([], Supply.BARRED, "This job's data set has expired."))
    if job.ended_at:
        return Access(Batch([], Supply.FINISHED, "This job has ended."))
    if facts.is_paused_elsewhere and job.pauses_workers and worker.pk != job.owner_id:
        return Access(WORKER_PAUSED)
    if job.is_paused:
        return Access(Batch([], Supply.PAUSED, "This job is paused."))
    barred_because = job_barrier(worker, job, facts.credentials)
    return Access(None, barred_because, facts.has_withdrawals, facts.is_paused_here)


def pause_notice(record: WorkerRecord) -> Batch | None:
    if record.failed_practice:
        return FAILED_PRACTICE
    return WORKER_PAUSED if record.is_paused else None

"""Who could do a job on a data set, and why the others cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet, Subquery

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import barrier, cleared_members
from dropturk.datasets.actions import routing_barrier
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.models import Job, WorkerRecord
from dropturk.jobs.workers.eligibility import ready_members


@dataclass(frozen=True, slots=True)
class WorkforceOption:
    """A pool, or with no pool the manager alone."""

    pool: Pool | None
    barred_because: str | None
    members: int = 0
    # Those whom the data's class lets in at this moment.
    ready: int = 0


def workforces(manager: User, dataset: Dataset) -> list[WorkforceOption]:
    """Every workforce, the most suitable first and the barred ones last."""
    unshareable = routing_barrier(manager, dataset)
    options = [workforce(pool, dataset, unshareable) for pool in Pool.objects.order_by("name")]
    options.append(alone(manager, dataset))
    return sorted(options, key=lambda o: (bool(o.barred_because), -o.ready))


def workforce(pool: Pool, dataset: Dataset, barred_because: str | None = None) -> WorkforceOption:
    reason = barrier(dataset.privacy, pool=pool) or barred_because
    if reason or pool.is_outside:
        return WorkforceOption(pool, reason)
    ready = cleared_members(dataset.privacy, pool)
    return WorkforceOption(pool, None, pool.members.count(), ready.count())


def workforce_of(job: Job) -> WorkforceOption | None:
    """A job's own pool. Workers who are paused do not count as ready."""
    if job.pool is None:
        return None
    reason = barrier(job.dataset.privacy, pool=job.pool)
    if reason or job.pool.is_outside:
        return WorkforceOption(job.pool, reason)
    return WorkforceOption(job.pool, None, job.pool.members.count(), len(ready_members(job)))


def short_handed(jobs: Sequence[Job]) -> set[int]:
    """The ids of those that need more answers a word than their pool has unpaused members."""
    overlapping = [job.pk for job in jobs if job.answers_at_first > 1 and not job.is_outside]
    paused = WorkerRecord.objects.filter(job=OuterRef(OuterRef("pk")), paused_at__isnull=False)
    members: QuerySet = Pool.members.through.objects.filter(pool=OuterRef("pool"))
    ready = members.exclude(user__in=paused.values("worker")).values("pool").annotate(n=Count("pk"))
    short = Job.objects.filter(pk__in=overlapping, overlap__gt=Subquery(ready.values("n")))
    return set(short.values_list("pk", flat=True))


def alone(manager: User, dataset: Dataset) -> WorkforceOption:
    sees_some = Document.objects.visible_to(manager).filter(dataset=dataset).exists()
    reason = None if sees_some else barrier(dataset.privacy, user=manager)
    return WorkforceOption(None, reason, members=1, ready=0 if reason else 1)

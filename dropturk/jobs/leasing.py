"""Handing out tasks, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record_seen
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job, Lease, Place
from dropturk.jobs.routing import job_barrier, own_tasks

LEASE_TIME = timedelta(minutes=5)
MAX_BATCH = 50


class Supply(StrEnum):
    """What to tell a person whose batch has run out."""

    MORE = "more"
    HELD = "held"  # What is left is leased to others, or to another tab.
    FINISHED = "finished"
    PAUSED = "paused"
    BARRED = "barred"


@dataclass(frozen=True, slots=True)
class Batch:
    items: list[dict[str, Any]]
    supply: Supply
    message: str = ""


def places_for(worker: User, job: Job) -> QuerySet[Place]:
    """The places this person could fill, now or once a lease runs out."""
    met = Lease.objects.filter(task=OuterRef("task"), worker=worker)
    settled = met.filter(Q(is_skipped=True) | Q(answers__isnull=False))
    places = job.places.filter(~Exists(settled), is_wanted=True)
    return places.filter(task__in=own_tasks(worker, job)) if job_barrier(worker, job) else places


@transaction.atomic
def lease(worker: User, job: Job, count: int) -> Batch:
    if not Job.objects.offered_to(worker).contains(job):
        return Batch([], Supply.BARRED, "This job is not meant for you.")
    if job.is_paused:
        return Batch([], Supply.PAUSED, "This job is paused.")
    now = timezone.now()
    count = min(count, MAX_BATCH)
    places = places_for(worker, job)
    in_hand = Lease.objects.filter(task=OuterRef("task"), worker=worker, place__free_at__gt=now)
    free = (
        places.filter(~Exists(in_hand), free_at__lte=now)
        .select_related("task__crop", "task__page")
        .select_for_update(skip_locked=True, of=["self"])
        .order_by("pk")
    )
    chosen = list({place.task_id: place for place in free[: count * job.overlap]}.values())[:count]
    if not chosen:
        if places.exists():
            return Batch([], Supply.HELD)
        reason = job_barrier(worker, job)
        if reason and not own_tasks(worker, job).exists():
            return Batch([], Supply.BARRED, reason)
        return Batch([], Supply.FINISHED)

    kind = KINDS[job.template.kind]
    leases = [Lease(task=place.task, place=place, worker=worker) for place in chosen]
    kind.suggest(job, leases)
    Lease.objects.bulk_create(leases)
    for place, holder in zip(chosen, leases, strict=True):
        place.holder, place.free_at = holder.pk, now + LEASE_TIME
    Place.objects.bulk_update(chosen, ["holder", "free_at"])
    record_seen(worker, (place.task.document_id for place in chosen))
    return Batch(kind.present(job, leases), Supply.MORE)


def held_places(worker: User, job: Job, leases: Sequence[UUID]) -> QuerySet[Place]:
    own = Lease.objects.filter(pk__in=leases, worker=worker)
    return job.places.filter(pk__in=own.values("place"), holder__in=leases, is_wanted=True)


@transaction.atomic
def renew(worker: User, job: Job, leases: Sequence[UUID]) -> list[UUID]:
    """Extend leases, and return those still held. The browser must drop the others."""
    if job.is_paused or not Job.objects.offered_to(worker).contains(job):
        return []
    held = held_places(worker, job, leases) & places_for(worker, job)
    held.update(free_at=timezone.now() + LEASE_TIME)
    return [holder for holder in held.values_list("holder", flat=True) if holder]


@transaction.atomic
def release(worker: User, job: Job, leases: Sequence[UUID], *, skip: bool = False) -> None:
    """Give leases back unanswered. A skipped task is not shown to this person again."""
    held_places(worker, job, leases).update(holder=None, free_at=timezone.now())
    if skip:
        Lease.objects.filter(pk__in=leases, worker=worker).update(is_skipped=True)

"""Keeping leases, and giving them back."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.jobs import queries
from dropturk.jobs.dispatch import budget
from dropturk.jobs.dispatch.leasing import LEASE_TIME
from dropturk.jobs.dispatch.queue import documents_to_show
from dropturk.jobs.dispatch.supply import Access, access_to
from dropturk.jobs.models import AnswerSlot, Job, Lease, Task
from dropturk.jobs.models.answers import LONG_AGO

# A browser asks with every request. Most tasks are answered within this time, and so cost no write.
RENEW_EVERY = timedelta(minutes=1)


def renew(
    worker: User, job: Job, leases: Sequence[UUID], access: Access | None = None
) -> list[UUID]:
    """Extend leases, and return those still held. The browser must drop the others."""
    access = access or access_to(job, worker)
    if not leases or access.refusal or access.is_paused:
        return []
    slots = _held_slots(worker, job, leases, lock=False)
    if (documents := documents_to_show(job, worker, access)) is not None:
        in_hand = Task.objects.filter(pk__in=[slot.task_id for slot in slots])
        allowed = set(in_hand.about(documents).values_list("pk", flat=True))
        slots = [slot for slot in slots if slot.task_id in allowed]
    now = timezone.now()
    until = now + LEASE_TIME
    if any(slot.free_at < until - RENEW_EVERY for slot in slots):
        with transaction.atomic():
            # The budget has stopped allowing for a lease that has lapsed.
            lapsed = [slot for slot in slots if slot.free_at <= now]
            too_dear = lapsed[budget.reserve(job, len(lapsed), now) :] if lapsed else []
            slots = _held_slots(worker, job, _holders([s for s in slots if s not in too_dear]))
            AnswerSlot.objects.filter(pk__in=[slot.pk for slot in slots]).update(free_at=until)
    return _holders(slots)


@transaction.atomic
def release(worker: User, job: Job, leases: Sequence[UUID], *, skip: bool = False) -> None:
    """Give leases back unanswered. A skipped task is not shown to this person again."""
    if not leases:
        return
    held = [slot.pk for slot in _held_slots(worker, job, leases)]
    AnswerSlot.objects.filter(pk__in=held).update(holder=None, free_at=LONG_AGO)
    skipped = {"is_skipped": True} if skip else {}
    Lease.objects.filter(pk__in=leases, worker=worker).update(is_released=True, **skipped)


def reclaim(worker: User, job: Job, keeping: Sequence[UUID]) -> None:
    """Give back what this person holds in a browser that quit without saying so."""
    held = AnswerSlot.objects.held_by(worker.pk, job, timezone.now()).exclude(holder__in=keeping)
    release(worker, job, _holders(list(held)))


def retake(worker: User, job: Job, leases: Sequence[UUID]) -> None:
    """Hold begun tasks under their old leases again, if whoever had them since has left them."""
    theirs = Lease.objects.filter(pk__in=leases, worker=worker, task__job=job, is_skipped=False)
    for lease in theirs.exclude(task__answers__worker=worker):
        free = AnswerSlot.objects.filter(is_wanted=True, free_at__lte=timezone.now())
        free.filter(pk=lease.slot_id).update(holder=lease.pk)


def _held_slots(
    worker: User, job: Job, leases: Sequence[UUID], *, lock: bool = True
) -> list[AnswerSlot]:
    """The slots still held under these leases. One that a submit is filling is passed over."""
    slots, holders = queries.leased_slots(worker, leases, lock=lock), set(leases)
    return [s for s in slots if s.job_id == job.pk and s.is_wanted and s.holder in holders]


def _holders(slots: Sequence[AnswerSlot]) -> list[UUID]:
    return [slot.holder for slot in slots if slot.holder]

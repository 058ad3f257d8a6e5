"""Handing out tasks, a batch at a time."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record_seen
from dropturk.base.rows import insert_rows, update_rows
from dropturk.base.statements import pipelined
from dropturk.jobs import queries
from dropturk.jobs.dispatch import budget, screening
from dropturk.jobs.dispatch.drawing import draw, draw_practice, practice_in_hand
from dropturk.jobs.dispatch.pacing import Pace
from dropturk.jobs.dispatch.queue import Queue
from dropturk.jobs.dispatch.stranding import review_stranded
from dropturk.jobs.dispatch.supply import (
    OUT_OF_BUDGET,
    TOO_FAST,
    Access,
    Batch,
    Supply,
    access_to,
    pause_notice,
)
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, AnswerSlot, Job, Lease, WorkerRecord
from dropturk.jobs.outcomes.ledger import open_job
from dropturk.jobs.outcomes.pauses import end_qualification
from dropturk.jobs.outcomes.reviewing import reopen

LEASE_TIME = timedelta(minutes=5)
MAX_BATCH = 50


def outlook(worker: User, job: Job) -> Batch:
    """What a person would find in this job, without leasing anything."""
    record = job.worker_records.filter(worker=worker).first() or WorkerRecord(job=job)
    record.worker, access = worker, access_to(job, worker)
    if refusal := access.refusal or pause_notice(record):
        return refusal
    queue = Queue(record, access, timezone.now())
    # What they hold themselves comes back to them when they open the job.
    if not access.barred_because and AnswerSlot.objects.held_by(worker.pk, job, queue.now).exists():
        return Batch([], Supply.MORE)
    if not budget.covers(job, 1, queue.now):
        return OUT_OF_BUDGET
    if queue.free(1, lock=False) or queue.stranded().exists():
        return Batch([], Supply.MORE)
    return _run_out(queue)


def lease(
    worker: User, job: Job, count: int, now: datetime | None = None, access: Access | None = None
) -> Batch:
    """`access` saves asking again, for a caller that has asked in the same request."""
    access, now = access or access_to(job, worker), now or timezone.now()
    if access.refusal:
        return access.refusal
    count = min(count, MAX_BATCH)

    with transaction.atomic():
        if count > 0 and not (count := budget.reserve(job, count, now)):
            return _stop_for_budget(job, now)
        # The lock keeps a person's two tabs from being handed the same task.
        record = _locked_record(worker, job)
        if paused := pause_notice(record):
            return paused
        queue = Queue(record, access, now)
        pace = Pace(queue)
        if count > 0 and not (count := pace.allows(count)):
            return TOO_FAST
        leases = draw(queue, count) if record.is_qualified else draw_practice(queue, count)
        if leases:
            _hand_over(leases, pace, worker, now)

    if leases:
        items = KINDS[job.template.kind].present(job, screening.passed(job, leases))
        if not record.is_qualified:
            items = [item | {"practice": True} for item in items]
        return Batch(items, Supply.MORE)
    if not record.is_qualified and not access.barred_because and queue.has_any():
        return _after_practice(queue, count)
    if count > 0 and reopen(job, queue.stranded()):
        return lease(worker, job, count, now)
    batch = _run_out(queue)
    if batch.supply == Supply.FINISHED:
        review_stranded(job)
    return batch


def _locked_record(worker: User, job: Job) -> WorkerRecord:
    if found := queries.worker_records(job.pk, [worker.pk], lock=True):
        (record,) = found
    else:
        records, new = WorkerRecord.objects, {"is_qualified": not job.qualification}
        record, _ = records.select_for_update().get_or_create(new, job=job, worker=worker)
    record.job, record.worker = job, worker
    return record


def _run_out(queue: Queue) -> Batch:
    if queue.has_any():
        return Batch([], Supply.HELD)
    if queue.barred_because and not queue.tasks.exists():
        return Batch([], Supply.BARRED, queue.barred_because)
    return Batch([], Supply.FINISHED)


def _stop_for_budget(job: Job, now: datetime) -> Batch:
    if AnswerSlot.objects.held(job, now).exists():
        return Batch([], Supply.HELD)
    with open_job(job, now) as ledger:
        if not ledger.totals(job.pk).open:
            return Batch([], Supply.FINISHED)
        ledger.alert(job.pk, Alert.Kind.BUDGET, "The budget is spent. Raise it to let work go on.")
    return OUT_OF_BUDGET


def _after_practice(queue: Queue, count: int) -> Batch:
    """With nothing left to practise on, the round is judged on what was answered."""
    if count <= 0 or practice_in_hand(queue).exists():
        return Batch([], Supply.HELD)
    with open_job(queue.job, queue.now) as ledger:
        end_qualification(ledger, ledger.record(queue.job.pk, queue.worker.pk))
    return lease(queue.worker, queue.job, count, queue.now)


def _hand_over(leases: Sequence[Lease], pace: Pace, worker: User, now: datetime) -> None:
    for lease in leases:
        lease.slot.holder, lease.slot.free_at = lease.pk, now + LEASE_TIME
    queued = [lease.slot for lease in leases if lease.slot.pk]
    if on_gold := [lease.slot for lease in leases if not lease.slot.pk]:
        AnswerSlot.objects.bulk_create(on_gold)
    for lease in leases:
        lease.slot_id = lease.slot.pk  # A slot on gold has only now been given its id.
    with pipelined():
        pace.charge(leases)
        update_rows(queued, ["holder", "free_at"])
        insert_rows(leases)
        record_seen(worker, (lease.task.document_id for lease in leases))

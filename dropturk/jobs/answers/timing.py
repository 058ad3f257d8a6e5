"""Checking the time that a browser says each answer took."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Lease, WorkerRecord
from dropturk.jobs.outcomes.task_batch import TaskBatch


def on_our_clock(
    batch: TaskBatch, record: WorkerRecord, leases: Mapping[UUID, Lease], replies: Sequence[Reply]
) -> Sequence[Reply]:
    """Shrink the times that a browser claims until they fit the time that has really passed."""
    stored = {(a.lease_id, a.revision) for x in leases.values() for a in batch.answers(x.task)}
    new = [r for r in replies if r.lease in leases and (r.lease, r.revision) not in stored]
    if not (claimed := timedelta(milliseconds=sum(reply.milliseconds for reply in new))):
        return replies
    start = min(leases[reply.lease].leased_at for reply in new)
    start = max(start, record.clocked_to or start)
    share = min(1.0, max(0.0, (batch.ledger.now - start) / claimed))
    record.clocked_to = start + share * claimed
    # Never down to 0, which stands for a time that is not known.
    return [replace(r, milliseconds=max(1, int(share * r.milliseconds))) for r in replies]

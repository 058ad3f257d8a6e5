"""Taking answers in. Sending the same one again changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, Job, Lease, Place, Task
from dropturk.jobs.settling import settle


@dataclass(frozen=True, slots=True)
class Receipt:
    """The browser may forget a reply once it has a receipt. With no refusal, it is stored."""

    lease: UUID
    revision: int
    refusal: str = ""


@transaction.atomic
def submit(worker: User, job: Job, replies: Sequence[Reply]) -> list[Receipt]:
    leases = Lease.objects.filter(worker=worker, task__job=job).in_bulk(
        [reply.lease for reply in replies]
    )
    touched = Task.objects.filter(pk__in=[lease.task_id for lease in leases.values()])
    tasks = list(touched.select_for_update().order_by("pk"))
    receipts = []
    for reply in replies:
        try:
            if reply.lease not in leases:
                raise Refused("This task has been withdrawn.")
            store(job, leases[reply.lease], KINDS[job.template.kind].clean(job.template, reply))
        except Refused as reason:
            receipts.append(Receipt(reply.lease, reply.revision, str(reason)))
        else:
            receipts.append(Receipt(reply.lease, reply.revision))
    settle(job, tasks)
    return receipts


def store(job: Job, lease: Lease, reply: Reply) -> None:
    if lease.answers.filter(revision=reply.revision).exists():
        return
    Answer.objects.create(
        lease=lease,
        revision=reply.revision,
        job=job,
        task_id=lease.task_id,
        worker_id=lease.worker_id,
        place_id=take_place(lease, reply.revision),
        text=reply.text,
        flag=reply.flag,
        detail=reply.detail,
        milliseconds=reply.milliseconds,
    )


def take_place(lease: Lease, revision: int) -> int | None:
    counted = Answer.objects.filter(task=lease.task_id, worker=lease.worker_id).exclude(place=None)
    if earlier := counted.first():
        if earlier.lease_id != lease.pk or earlier.revision > revision:
            return None
        counted.update(place=None)
        return earlier.place_id
    wanted = Place.objects.filter(pk=lease.place_id, is_wanted=True)
    return lease.place_id if wanted.update(is_wanted=False) else None

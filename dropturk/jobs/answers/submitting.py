"""Storing a worker's replies as answers. Sending the same one again changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db import connection

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.base.group_commit import Gather, GroupCommit
from dropturk.jobs import queries
from dropturk.jobs.answers.receipts import Receipt, receipt_for
from dropturk.jobs.answers.timing import on_our_clock
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, Job, Lease
from dropturk.jobs.outcomes.ledger import open_job
from dropturk.jobs.outcomes.pauses import watch
from dropturk.jobs.outcomes.settlement import Settlement
from dropturk.jobs.outcomes.voting import repeats_model
from dropturk.jobs.workers.pay import (
    affordable,
    highest_pay,
    is_budgeted_by_answer,
    paid_work,
    pay_for,
)


@dataclass(slots=True)
class Delivery:
    """One request's replies, and their receipts once they are stored."""

    worker: User
    job: Job
    replies: Sequence[Reply]
    receipts: list[Receipt] = field(default_factory=list)


# A data set takes in answers under one lock, and much of what that costs is the same however many
# answers there are. So the requests that are waiting for the lock go in together.
_deliveries: GroupCommit[Delivery] = GroupCommit()


def submit(
    worker: User, job: Job, replies: Sequence[Reply], now: datetime | None = None
) -> list[Receipt]:
    """A simulation gives its own `now`, and is believed about how long each answer took."""
    if not replies:
        return []
    delivery = Delivery(worker, job, replies)
    # A caller's own transaction may yet be rolled back, so nobody else's answers may ride in it.
    if now or connection.in_atomic_block:
        _store(job, lambda: [delivery], now)
    else:
        _deliveries.run(job.pk, delivery, partial(_store, job))
    return delivery.receipts


def _store(job: Job, gather: Gather[Delivery], now: datetime | None = None) -> None:
    with open_job(job, now) as ledger:
        deliveries = gather()
        claims = {(d.worker.pk, reply.lease) for d in deliveries for reply in d.replies}
        named = queries.leases_with_tasks([lease_id for _, lease_id in claims])
        leases = [x for x in named if (x.worker_id, x.pk) in claims and x.task.job_id == job.pk]
        settlement = Settlement.of_tasks(ledger, [lease.task for lease in leases])
        ledger.load_records(job.pk, [lease.worker_id for lease in leases])
        for lease in leases:
            lease.task = settlement.tasks[lease.task_id]
        for delivery in deliveries:
            own = {lease.pk: lease for lease in leases if lease.worker_id == delivery.worker.pk}
            delivery.receipts = _take_all(settlement, delivery, own, checks_clock=now is None)
        if arrived := settlement.new_answers:
            settlement.settle(recount=[answer.task_id for answer in arrived if answer.slot_id])
            if KINDS[job.template.kind].is_voted:
                for worker_id in dict.fromkeys(answer.worker_id for answer in arrived):
                    watch(ledger, ledger.record(job.pk, worker_id))
    for delivery in deliveries:
        delivery.job.progress = job.progress


def _take_all(
    settlement: Settlement, delivery: Delivery, leases: Mapping[UUID, Lease], checks_clock: bool
) -> list[Receipt]:
    worker, job, replies = delivery.worker, delivery.job, delivery.replies
    if leases and checks_clock and not worker.is_simulated:
        record = settlement.ledger.record(job.pk, worker.pk)
        replies = on_our_clock(settlement, record, leases, replies)
    receipts = []
    for reply in replies:
        try:
            if reply.lease not in leases:
                raise Refused("This task has been withdrawn.")
            cleaned = KINDS[job.template.kind].clean(job.template, reply)
            answer = _take(settlement, leases[reply.lease], cleaned)
        except Refused as reason:
            receipts.append(Receipt(reply.lease, reply.revision, str(reason)))
        else:
            receipts.append(receipt_for(settlement, worker, cleaned, answer))
    return receipts


def _take(settlement: Settlement, lease: Lease, reply: Reply) -> Answer:
    """Add the reply to its task's answers, unless it is there already."""
    task, job = lease.task, lease.task.job
    earlier = settlement.answers(task)
    for answer in earlier:
        if (answer.lease_id, answer.revision) == (lease.pk, reply.revision):
            return answer
    answer = Answer(
        lease=lease,
        revision=reply.revision,
        job=job,
        task=task,
        worker_id=lease.worker_id,
        text=reply.text,
        flag=reply.flag,
        detail=reply.detail,
        milliseconds=reply.milliseconds,
        guidelines=min(reply.guidelines or job.guidelines_version, job.guidelines_version),
        answered_at=settlement.ledger.now,
    )
    *_, work = paid_work(job, [*earlier, answer])
    if work.answers and is_budgeted_by_answer(job):
        _require_budget(settlement, lease)
    answer.pay = pay_for(job, work)
    answer.repeats_model = repeats_model(settlement.ledger, answer)
    answer.slot_id = _find_slot(settlement, answer)
    settlement.add_answer(answer)
    return answer


def _require_budget(settlement: Settlement, lease: Lease) -> None:
    """A task's pay is set aside only while its lease holds. A later answer needs money to spare."""
    job, now, earlier = lease.task.job, settlement.ledger.now, settlement.new_answers
    if lease.holds_its_slot(now):
        return
    spent = settlement.ledger.totals(job.pk).spent + sum(answer.pay for answer in earlier)
    # Until this batch is saved, the database still has money set aside for its earlier answers.
    freed = highest_pay(job) * sum(answer.lease.holds_its_slot(now) for answer in earlier)
    if not affordable(job, 1, spent - freed, now):
        raise Refused("This task was no longer reserved for you, and the job's budget is spent.")


def _find_slot(settlement: Settlement, answer: Answer) -> int | None:
    """The slot that the answer fills: its lease's, or that of the answer it supersedes."""
    lease = answer.lease
    theirs = (a for a in settlement.counted(lease.task) if a.worker_id == lease.worker_id)
    if earlier := next(theirs, None):
        is_correction = earlier.lease_id == lease.pk and earlier.revision < answer.revision
        if not is_correction or lease.is_practice:
            return None
        settlement.supersede(earlier)
        return lease.slot_id
    is_paused = settlement.ledger.record(answer.job_id, lease.worker_id).is_paused
    is_wanted = lease.slot_id in settlement.wanted_slots(lease.task)
    return lease.slot_id if is_wanted and not is_paused else None

"""Storing a worker's replies as answers. Sending the same one again changes nothing."""

from collections.abc import Sequence
from datetime import datetime

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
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


def submit(
    worker: User, job: Job, replies: Sequence[Reply], now: datetime | None = None
) -> list[Receipt]:
    """A simulation gives its own `now`, and is believed about how long each answer took."""
    if not replies:
        return []
    kind = KINDS[job.template.kind]
    with open_job(job, now) as ledger:
        named = queries.leases_with_tasks([reply.lease for reply in replies])
        leases = {x.pk: x for x in named if (x.worker_id, x.task.job_id) == (worker.pk, job.pk)}
        settlement = Settlement.of_tasks(ledger, [lease.task for lease in leases.values()])
        for lease in leases.values():
            lease.task = settlement.tasks[lease.task_id]
        if leases and now is None and not worker.is_simulated:
            replies = on_our_clock(settlement, ledger.record(job.pk, worker.pk), leases, replies)
        receipts = []
        for reply in replies:
            try:
                if reply.lease not in leases:
                    raise Refused("This task has been withdrawn.")
                cleaned = kind.clean(job.template, reply)
                answer = _take(settlement, leases[reply.lease], cleaned)
            except Refused as reason:
                receipts.append(Receipt(reply.lease, reply.revision, str(reason)))
            else:
                receipts.append(receipt_for(settlement, worker, cleaned, answer))
        if arrived := settlement.new_answers:
            settlement.settle(recount=[answer.task_id for answer in arrived if answer.slot_id])
            if kind.is_voted:
                watch(ledger, ledger.record(job.pk, worker.pk))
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

"""What answers earn, and how many more a budget covers."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, AnswerSlot, Job

MILLISECONDS_AN_HOUR = 3_600_000
# How much longer a line may take than a word.
LINE_TO_WORD = 5


class PaidWork(NamedTuple):
    answers: int
    milliseconds: int


def longest_paid(job: Job, is_line: bool) -> int:
    """The most milliseconds that are paid for one task."""
    return KINDS[job.template.kind].most_milliseconds * (LINE_TO_WORD if is_line else 1)


def paid_work(job: Job, answers: Sequence[Answer]) -> Iterator[PaidWork]:
    """What each of one task's answers, oldest first, is paid for.

    A person is paid for a task once. Their corrections are paid for their time alone, and
    answers on any further lease of the same task are not paid at all.
    """
    crop = answers[0].task.crop if answers else None
    most = longest_paid(job, bool(crop and crop.is_line))
    paid_leases: dict[int, UUID] = {}
    for answer in answers:
        is_first = answer.worker_id not in paid_leases
        is_paid = paid_leases.setdefault(answer.worker_id, answer.lease_id) == answer.lease_id
        yield PaidWork(int(is_first), min(answer.milliseconds, most) if is_paid else 0)


def pay_for(job: Job, work: PaidWork) -> Decimal:
    if not (pool := job.pool):
        return Decimal(0)
    hours = Decimal(work.milliseconds) / MILLISECONDS_AN_HOUR
    return round(pool.pay_per_answer * work.answers + pool.pay_per_hour * hours, 6)


def highest_pay(job: Job) -> Decimal:
    """The most that one answer can earn."""
    is_line = KINDS[job.template.kind].unit_in(job.dataset) == "line"
    return pay_for(job, PaidWork(1, longest_paid(job, is_line)))


def is_budgeted_by_answer(job: Job) -> bool:
    """A crowd is paid by the batch, and is offered no more batches than the budget covers."""
    return job.budget is not None and job.pool is not None and not job.is_outside


def is_out_of_budget(job: Job, spent: Decimal) -> bool:
    """Whether the budget might not cover even one more answer."""
    left = (job.budget or 0) - spent
    return is_budgeted_by_answer(job) and (left <= 0 or left < highest_pay(job))


def affordable(job: Job, count: int, spent: Decimal, now: datetime) -> int:
    """How many of `count` more answers the budget covers at worst, after those already in hand."""
    if is_out_of_budget(job, spent):
        return 0
    if not (is_budgeted_by_answer(job) and (price := highest_pay(job))):
        return count
    covered = int(((job.budget or 0) - spent) / price)
    return max(0, min(count, covered - AnswerSlot.objects.held(job, now).count()))

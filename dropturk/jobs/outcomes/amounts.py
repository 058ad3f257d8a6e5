"""What one task, with its answers, adds to the running totals. Every total is a sum of these."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from dropturk.jobs.models import Answer, Job, PayEntry, Task
from dropturk.jobs.workers.pay import paid_work

STATE_TOTALS: dict[str, str] = {
    Task.State.DONE: "done",
    Task.State.REVIEW: "in_review",
    Task.State.HELD: "held",
}


class Account(NamedTuple):
    """Where amounts are added: to a job as a whole, or to one worker's hour in it."""

    job: int
    worker: int | None = None
    hour: datetime | None = None


# A field's name. A key inside a JSON field follows after a dot: "flags.blank", "bands.3/8.right".
Total = str
Amounts = dict[tuple[Account, Total], Any]


def hour_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)


def amounts_of(job: Job, task: Task, answers: Sequence[Answer]) -> Amounts:
    """`answers` are all that the task has, oldest first."""
    amounts: Amounts = defaultdict(int)
    whole_job = Account(job.pk)
    for total, amount in _of_task(task):
        amounts[whole_job, total] += amount
    counted = [answer for answer in answers if answer.slot_id]
    closer = (counted or answers)[-1] if answers and task.state == Task.State.DONE else None
    for answer, work in zip(answers, paid_work(job, answers), strict=True):
        account = Account(job.pk, answer.worker_id, hour_of(answer.answered_at))
        amounts[whole_job, "answers"] += work.answers
        amounts[account, "answers"] += work.answers
        amounts[account, "milliseconds"] += work.milliseconds
        amounts[account, "pay"] += answer.pay
        amounts[account, "closed"] += answer is closer
        for total, amount in _of_answer(task, answer):
            amounts[account, total] += amount
        if answer.repeats_model is not None:
            for total, amount in _beside_the_model(task, answer):
                amounts[whole_job, total] += amount
    return amounts


def _of_task(task: Task) -> Iterator[tuple[Total, float]]:
    if task.state in (Task.State.GOLD, Task.State.CANCELLED):
        return
    yield "tasks", 1
    if task.state in STATE_TOTALS:
        yield STATE_TOTALS[task.state], 1
    if task.model_credit is not None:
        yield f"bands.{task.model_band}.right", task.model_credit
        yield f"bands.{task.model_band}.judged", 1
    if task.state != Task.State.DONE:
        return
    yield "confidence", task.confidence
    if task.crop and task.crop.is_blind:
        yield "blind_done", 1
        yield "blind_confidence", task.confidence
    if task.closed_by == Task.Closer.MODEL:
        yield "model_labelled", 1
    if task.is_audit:
        yield "audits", 1
        yield "audits_failed", (task.model_credit or 0) < 0.5
    if task.flag:
        yield f"flags.{task.flag}", 1


def _of_answer(task: Task, answer: Answer) -> Iterator[tuple[Total, float]]:
    if answer.credit is not None:
        yield "right", answer.credit
        yield "judged", 1
        if task.state == Task.State.GOLD:
            yield "gold_right", round(answer.credit)
            yield "gold_asked", 1
    if answer.slot_id and answer.flag:
        yield f"flags.{answer.flag}", 1
    if answer.slot_id and answer.lease.is_planted:
        yield "planted", 1
        yield "planted_caught", not answer.fell_for_plant


def _beside_the_model(task: Task, answer: Answer) -> Iterator[tuple[Total, float]]:
    if answer.credit is not None and task.state in (Task.State.DONE, Task.State.GOLD):
        total = "repeats" if answer.repeats_model else "dissents"
        yield total, 1
        yield f"{total}_wrong", answer.credit < 0.5


def amounts_of_entry(entry: PayEntry) -> Amounts:
    account = Account(entry.job_id, entry.worker_id, entry.hour)
    return {
        (account, "answers"): entry.answers,
        (account, "milliseconds"): entry.milliseconds,
        (account, "pay"): entry.pay,
    }


def change(before: Amounts, after: Amounts) -> Amounts:
    moved = {key: after.get(key, 0) - before.get(key, 0) for key in before.keys() | after.keys()}
    return {key: amount for key, amount in moved.items() if amount}

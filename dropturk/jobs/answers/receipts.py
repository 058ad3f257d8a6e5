"""What a worker is told about each reply: whether it was stored, and whether it had any effect."""

from dataclasses import dataclass, replace
from uuid import UUID

import msgspec

from dropturk.accounts.models import User
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, Task
from dropturk.jobs.outcomes import field_votes
from dropturk.jobs.outcomes.crop_state import credit_against, standing_decision
from dropturk.jobs.outcomes.settlement import Settlement
from dropturk.jobs.workers.eligibility import job_barrier

ANSWERED_ELSEWHERE = "You had answered this in another tab or browser, and that answer stands."
TOO_LATE = "This was finished by someone else first. Your work on it is paid, but is not used."
WHILE_PAUSED = "Your work is paused, so this answer is paid but is not used."
OVERRULED = "A reviewer has settled this {}, so your answer does not change its label."


@dataclass(frozen=True, slots=True)
class Receipt:
    """The browser may forget a reply once it has a receipt. With no refusal, it is stored."""

    lease: UUID
    revision: int
    refusal: str = ""
    # Why an answer that is stored has no effect, in whole or in part.
    unused: str = ""
    # In a practice round: what the word says, and whether the answer was right.
    feedback: str = ""
    is_right: bool | None = None


def receipt_for(settlement: Settlement, worker: User, reply: Reply, answer: Answer) -> Receipt:
    """Call it before settling, while the tasks are still as the answers found them."""
    receipt = Receipt(reply.lease, reply.revision)
    if answer.lease.is_practice:
        return _with_feedback(receipt, settlement, worker, answer)
    return replace(receipt, unused=_why_unused(settlement, reply, answer))


def _why_unused(settlement: Settlement, reply: Reply, answer: Answer) -> str:
    task = answer.task
    if _content(reply) != _content(answer):
        return ANSWERED_ELSEWHERE
    if answer.slot_id:
        if task.closed_by == Task.Closer.REVIEWER and not answer.pk:
            return OVERRULED.format("page" if task.page_id else "word")
        return KINDS[task.job.template.kind].unused_part(answer)
    if own := [a for a in settlement.counted(task) if a.worker_id == answer.worker_id]:
        # A reply that is sent again may since have been corrected, which is no news.
        return "" if own[0].lease_id == answer.lease_id else ANSWERED_ELSEWHERE
    if settlement.ledger.record(task.job_id, answer.worker_id).is_paused:
        return WHILE_PAUSED
    if task.job.ended_at:
        return "This job has ended, so this answer is paid but is not used."
    return TOO_LATE


def _content(said: Reply | Answer) -> bytes:
    """As JSON, since a stored detail comes back with lists in place of tuples."""
    return msgspec.json.encode([said.text, said.flag, said.detail], order="sorted")


def _with_feedback(
    receipt: Receipt, settlement: Settlement, worker: User, answer: Answer
) -> Receipt:
    task = answer.task
    if KINDS[task.job.template.kind].gives_values:
        feedback, is_right = field_votes.feedback(task, answer)
        is_barred = job_barrier(worker, task.job)
        return receipt if is_barred else replace(receipt, feedback=feedback, is_right=is_right)
    decision = standing_decision(settlement.decisions[task.crop_id or 0])
    credit = credit_against(decision, task, answer)
    if decision is None or credit is None or job_barrier(worker, task.job):
        return receipt
    if credit:
        feedback = "Right."
    elif decision.flag:
        feedback = f"This one is to be flagged: “{task.job.template.flag_labels[decision.flag]}”."
    elif KINDS[task.job.template.kind].gives_text:
        feedback = f"It says “{decision.text}”.{_hint(answer.text, decision.text)}"
    else:
        feedback = "Nothing is wrong with this one."
    return replace(receipt, feedback=feedback, is_right=bool(credit))


def _hint(typed: str, right: str) -> str:
    """Name the slips that are hard to see when two texts stand side by side."""
    if not typed:
        return " It can be read, so it needs no flag."
    if typed.casefold() == right.casefold():
        return " Capitals count."
    if typed.replace(" ", "") == right.replace(" ", ""):
        return " Spaces count."
    if list(filter(str.isalnum, typed)) == list(filter(str.isalnum, right)):
        return " Punctuation counts."
    return ""

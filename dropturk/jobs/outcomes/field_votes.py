"""What the answers about one page's fields add up to. Nothing here writes to the database."""

import json
from collections.abc import Sequence
from statistics import fmean

from dropturk.datasets.models import Origin
from dropturk.jobs import field_labels
from dropturk.jobs.kinds.fields import values_of
from dropturk.jobs.models import Answer, FieldDecision, Task
from dropturk.jobs.outcomes.ledger import Ledger
from dropturk.jobs.outcomes.voting import MOST_ANSWERS, Result
from dropturk.quality.fields import agree, share_right, wrong_fields
from dropturk.quality.stopping import NextStep
from dropturk.quality.tallies import worker_accuracy


def standing_decision(task: Task) -> FieldDecision | None:
    return field_labels.standing_decisions(task.job.template).filter(page=task.page_id).first()


def count_votes(ledger: Ledger, task: Task, voters: Sequence[Answer]) -> tuple[NextStep, Result]:
    """A page closes once each value is decided. Its confidence is the mean of its values'."""
    job = task.job
    if len(voters) < job.answers_at_first:
        return NextStep.ASK_AGAIN, Result()
    accuracies = [worker_accuracy(ledger.record(job.pk, a.worker_id).tally) for a in voters]
    verdicts = agree(job.template.field_schema, list(map(values_of, voters)), accuracies)
    is_decided = all(each.has_majority or each.confidence >= job.target for each in verdicts)
    # If nobody found a value, the page is wrong only if all of them overlooked one.
    chances = [each.confidence for each in verdicts] or [1 - (1 - min(accuracies)) ** len(voters)]
    confidence = fmean(chances)

    may_ask_again = job.overlap is None and len(voters) < MOST_ANSWERS
    if is_decided and (confidence >= job.target or not may_ask_again):
        text = json.dumps(field_labels.stored(each.value for each in verdicts if each.value))
        origin = Origin.SUGGESTED if any(a.lease.suggestion for a in voters) else Origin.BLIND
        return NextStep.CLOSE, Result(text, origin=origin, confidence=confidence)
    return NextStep.ASK_AGAIN if may_ask_again else NextStep.REVIEW, Result()


def credit_for(task: Task, answer: Answer, truth: object) -> float | None:
    """The share of its values that are right. `truth` is as `field_labels.values_in` takes it."""
    if answer.slot_id and answer.fell_for_plant and task.state != Task.State.GOLD:
        return 0.0
    if truth is None or not answer.slot_id:
        return None
    schema = task.job.template.field_schema
    return share_right(schema, values_of(answer), field_labels.values_in(truth))


def truth_of(task: Task, decision: FieldDecision | None, voters: Sequence[Answer]) -> object:
    """What answers are marked against. One person's answer is no test of itself."""
    if decision:
        return decision.values
    return task.text if task.closed_by == Task.Closer.PEOPLE and len(voters) > 1 else None


def feedback(task: Task, answer: Answer) -> tuple[str, bool | None]:
    """For a practice page: what its wrong fields should have been, and whether it had none."""
    if not (decision := standing_decision(task)):
        return "", None
    truth, corrections = field_labels.values_in(decision.values), []
    for name in wrong_fields(task.job.template.field_schema, values_of(answer), truth):
        texts = ", ".join(f"“{value.text}”" for value in truth if value.field == name)
        corrections.append(f"{name} is {texts or 'not on the page'}")
    if not corrections:
        return "Right.", True
    return f"On that page, {'; '.join(corrections)}.", False

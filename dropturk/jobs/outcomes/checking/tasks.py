"""Checking labels, rotations, scripts, task states, credit and pay against the facts.

How sure a vote was depends on each voter's accuracy at that moment, which has moved on since. So
a stored result is not weighed again. It must be one that the standing answers could have given.
"""

from collections.abc import Iterator, Sequence

from dropturk.datasets.models import Crop
from dropturk.jobs.field_labels import values_in
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.fields import values_of
from dropturk.jobs.kinds.page import words_in
from dropturk.jobs.models import Answer, Decision, Task
from dropturk.jobs.outcomes import field_votes
from dropturk.jobs.outcomes.checking.finding import Difference
from dropturk.jobs.outcomes.crop_changes import named_script
from dropturk.jobs.outcomes.crop_state import (
    LabelValue,
    credit_against,
    standing_decision,
    work_out,
)
from dropturk.jobs.outcomes.settlement import Settlement
from dropturk.jobs.outcomes.voting import majority, result_of
from dropturk.jobs.workers.pay import paid_work
from dropturk.quality.votes import Reading


def crop_differences(
    batch: Settlement, crop: Crop, tasks: Sequence[Task], is_possible_dispute: bool
) -> Iterator[Difference]:
    """`tasks` are all of the crop's, oldest first."""
    decision = standing_decision(batch.decisions[crop.pk])
    asked = [task for task in tasks if task.state != Task.State.GOLD]
    state = work_out(crop, decision, asked, batch.answers, lambda task: task.has_own_result)
    stored = LabelValue.stored_for(crop)
    if (stored is None) != (state.label is None):
        yield Difference("crop", crop.pk, "its label " + ("has no source" if stored else "is gone"))
    elif stored and state.label and stored != state.label:
        for name, has, should in zip(LabelValue._fields, stored, state.label, strict=True):
            if has != should:
                yield Difference("crop", crop.pk, f"its label has the wrong {name}")
    if (state.is_disputed or len(asked) < len(tasks)) and not is_possible_dispute:
        yield Difference("crop", crop.pk, "the search for disputed labels would miss it")
    if crop.rotation != state.rotation:
        fault = f"it is rotated by {crop.rotation} degrees, not {state.rotation}"
        yield Difference("crop", crop.pk, fault)
    if named_script(crop) != state.script:
        yield Difference("crop", crop.pk, "its script is not the one that people named")
    if state.ask_again_in and not state.ask_again_in.is_outside:  # A crowd's may be given back.
        yield Difference("crop", crop.pk, "it was rotated, but not asked again")

    for task in tasks:
        if task.state == Task.State.GOLD:
            faults = _credit_faults(batch, task, None if task.gold.is_suspect else decision)
        elif task in state.overruled:
            faults = _overruled_faults(batch, task, decision)
        elif task in state.cancelled:
            is_cancelled = task.state == Task.State.CANCELLED or (
                crop.is_retired and task.closed_by == Task.Closer.PAGE
            )
            faults = iter([] if is_cancelled else [f"it is {task.state}, but nobody needs it"])
        else:
            faults = _vote_faults(batch, task)
        yield from task_differences(batch, task, faults)


def page_differences(batch: Settlement, task: Task) -> Iterator[Difference]:
    find_faults = _field_faults if KINDS[task.job.template.kind].gives_values else _page_faults
    return task_differences(batch, task, find_faults(batch, task))


def task_differences(batch: Settlement, task: Task, faults: Iterator[str]) -> Iterator[Difference]:
    yield from (Difference("task", task.pk, fault) for fault in faults)
    is_on_offer = bool(batch.wanted_slots(task))
    if task.state != Task.State.GOLD and is_on_offer != (task.state == Task.State.OPEN):
        fault = f"it is {task.state}, but {'is' if is_on_offer else 'is not'} on offer"
        yield Difference("task", task.pk, fault)
    answers = batch.answers(task)
    for answer, work in zip(answers, paid_work(task.job, answers), strict=True):
        if answer.pay and not any(work):
            yield Difference("answer", answer.pk, "its worker had been paid for the task already")


def _overruled_faults(batch: Settlement, task: Task, decision: Decision | None) -> Iterator[str]:
    assert decision
    if task.state != Task.State.CANCELLED:
        if task.state != Task.State.DONE or task.has_own_result:
            yield "it takes no account of the decision on its crop"
        elif task.flag != decision.flag:
            yield "its flag is not the one that was decided"
        elif task.confidence != decision.confidence:
            yield "its confidence is not that of the decision on its crop"
    if decision.is_trusted:
        yield from _credit_faults(batch, task, decision)


def _credit_faults(batch: Settlement, task: Task, decision: Decision | None) -> Iterator[str]:
    if any(a.credit != credit_against(decision, task, a) for a in batch.answers(task)):
        yield "its answers are not marked against the label"


def _vote_faults(batch: Settlement, task: Task) -> Iterator[str]:
    if task.closed_by == Task.Closer.MODEL or _awaits_reweighing(batch, task):
        return
    voters, overlap = batch.voters(task), task.job.overlap
    readings = [answer.reading for answer in voters]
    if not task.has_own_result:
        is_unanimous = overlap and len(voters) >= overlap and len(set(readings)) == 1
        if task.state not in Task.UNFINISHED:
            yield f"it is {task.state}, but nothing has settled it"
        elif is_unanimous and task.state != Task.State.HELD:
            yield f"it is {task.state}, but all its answers are in and agree"
    elif not _could_have_given(task, voters):
        yield "its result does not follow from the answers that stand"


def _could_have_given(task: Task, voters: Sequence[Answer]) -> bool:
    reading, readings = Reading(task.text, task.flag), [answer.reading for answer in voters]
    is_accepted = task.is_accepted and majority(readings) == reading
    if not is_accepted and len(voters) < task.job.answers_at_first:
        return False
    # Answers that differ can be merged letter by letter into a text that nobody typed.
    could_be_merged = bool(task.text) and len(set(readings)) > 1
    if reading not in readings and not could_be_merged:
        return False
    result = result_of(voters, reading, task.confidence)
    return (task.turn, task.script, task.origin) == (result.turn, result.script, result.origin)


def _page_faults(batch: Settlement, task: Task) -> Iterator[str]:
    if _awaits_reweighing(batch, task) or task.state == Task.State.HELD:
        return
    voters = batch.voters(task)
    if bool(voters) != (task.state == Task.State.DONE):
        yield f"it is {task.state}, but {'an' if voters else 'no'} answer stands"
    typed = {(word.text, word.flag) for answer in voters for word in words_in(answer.detail)}
    if not set(task.decisions.values_list("text", "flag")) <= typed:
        yield "it labels words that its answer does not have"


def _field_faults(batch: Settlement, task: Task) -> Iterator[str]:
    if _awaits_reweighing(batch, task):
        return
    decision, voters = field_votes.standing_decision(task), batch.voters(task)
    is_asked = task.state not in (Task.State.GOLD, Task.State.CANCELLED)
    if is_asked and bool(decision) != (task.closed_by == Task.Closer.REVIEWER):
        yield f"it is {task.state}, but {'a' if decision else 'no'} decision on its page stands"
    elif task.closed_by == Task.Closer.PEOPLE:
        given = {value for answer in voters for value in values_of(answer)}
        if len(voters) < task.job.answers_at_first or not set(values_in(task.text)) <= given:
            yield "its result does not follow from the answers that stand"
    elif task.state == Task.State.DONE and not decision:
        yield "it is done, but nothing has settled it"
    is_doubted = task.state == Task.State.GOLD and task.gold.is_suspect
    truth = None if is_doubted else field_votes.truth_of(task, decision, voters)
    if any(a.credit != field_votes.credit_for(task, a, truth) for a in batch.answers(task)):
        yield "its answers are not marked against the label"


def _awaits_reweighing(batch: Settlement, task: Task) -> bool:
    """After a pause, a long record is settled in the background."""
    return any(
        answer.pk < (batch.ledger.record(task.job_id, answer.worker_id).reweigh_below or 0)
        for answer in batch.counted(task)
    )

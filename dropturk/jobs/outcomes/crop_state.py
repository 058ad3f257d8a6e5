"""How a crop's decisions and tasks add up to its label, rotation and script. No database here.

The standing decision comes first, and overrules the tasks that are older than it. Then the
results of the later tasks apply, oldest first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dropturk.datasets.models import Crop, Flag, Label
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, Decision, Job, Task

# A crop that people still call misoriented after this many rotations keeps that as its label.
MOST_ROTATIONS = 3


class LabelValue(NamedTuple):
    text: str
    flag: str
    origin: str
    confidence: float = 1.0
    is_gold: bool = False

    @classmethod
    def stored_for(cls, crop: Crop) -> "LabelValue | None":
        label: Label | None = getattr(crop, "label", None)
        return cls(*(getattr(label, name) for name in cls._fields)) if label else None


@dataclass(slots=True)
class CropState:
    label: LabelValue | None = None
    # Whether a counted answer differs from that label.
    is_disputed: bool = False
    rotation: int = 0
    # The script that a person named, if any did.
    script: str = ""
    overruled: list[Task] = field(default_factory=list)
    cancelled: list[Task] = field(default_factory=list)
    # The one task, if any, that still needs answers.
    unfinished: Task | None = None
    # The job that should ask about the crop again, now that it has been rotated.
    ask_again_in: Job | None = None
    # The job whose votes gave the label.
    labelled_in: int | None = None
    rotations: int = 0


def standing_decision(decisions: Sequence[Decision]) -> Decision | None:
    """The newest, except that a page's typist does not overrule a reviewed or imported label."""
    newest_first = sorted(decisions, key=lambda decision: -decision.pk)
    trusted = next((decision for decision in newest_first if decision.is_trusted), None)
    if trusted and trusted.gives_label:
        return trusted
    return next(iter(newest_first), None)


def work_out(
    crop: Crop,
    decision: Decision | None,
    tasks: Sequence[Task],
    answers: Callable[[Task], Sequence[Answer]],
    has_result: Callable[[Task], bool],
) -> CropState:
    """`tasks` are the crop's own in every job, oldest first, without those that are gold.

    `has_result` is asked of each task whose votes matter, and may count them before it answers.
    """
    state = CropState()
    if decision:
        state.overruled = [task for task in tasks if task.pk <= decision.last_task]
        _apply_decision(state, decision, [a for task in state.overruled for a in answers(task)])
    for task in tasks[len(state.overruled) :]:
        if task.rotation != state.rotation:
            # It was asked because of a rotation that has since been taken back.
            state.cancelled.append(task)
        elif has_result(task):
            _make_way(state)
            _apply_result(state, task)
        elif task.job.ended_at or crop.is_retired or not _needs_answers(state, task):
            state.cancelled.append(task)
        else:
            _make_way(state)
            state.unfinished = task
    if crop.is_retired or (state.ask_again_in and state.ask_again_in.ended_at):
        state.ask_again_in = None
    if label := state.label:
        state.is_disputed = any(
            answer.slot_id and (answer.text != label.text or answer.flag != label.flag)
            for task in tasks
            for answer in answers(task)
        )
    return state


def _apply_decision(state: CropState, decision: Decision, answers: Sequence[Answer]) -> None:
    state.rotation, state.script = decision.rotation, decision.script
    if decision.gives_label:
        was_typed = bool(decision.text) and any(a.text == decision.text for a in answers)
        is_gold = decision.gold == Decision.Gold.YES or (
            decision.gold == Decision.Gold.IF_TYPED and was_typed
        )
        state.label = LabelValue(
            decision.text, decision.flag, decision.origin, decision.confidence, is_gold
        )
    elif decision.asks_again:
        running = [task.job for task in state.overruled if not task.job.ended_at]
        state.ask_again_in = running[-1] if running else None


def _make_way(state: CropState) -> None:
    """A later task has taken the crop up, so whatever was still to be asked before it is not."""
    if state.unfinished:
        state.cancelled.append(state.unfinished)
    state.unfinished = state.ask_again_in = None


def _needs_answers(state: CropState, task: Task) -> bool:
    """A word that one job flagged as foreign is there for another, whose pool reads its script."""
    if state.label is None:
        return True
    return state.label.flag == Flag.NON_ENGLISH and state.labelled_in != task.job_id


def _apply_result(state: CropState, task: Task) -> None:
    state.script = task.script or state.script
    if task.flag == Flag.MISORIENTED and state.rotations < MOST_ROTATIONS:
        state.rotation = (task.rotation + task.turn) % 360
        state.rotations += 1
        state.label, state.ask_again_in = None, task.job
    elif task.text or task.flag:
        if task.text:  # They may have turned it in order to read it.
            state.rotation = (task.rotation + task.turn) % 360
        state.label = LabelValue(task.text, task.flag, task.origin, task.confidence)
        state.labelled_in = task.job_id


def credit_against(decision: Decision | None, task: Task, answer: Answer) -> float | None:
    """1 if a reviewed or imported decision shows the answer right, 0 if wrong, or else None."""
    if not (decision and decision.is_trusted and answer.slot_id):
        return None
    if answer.flag == Flag.MISORIENTED and answer.turn:
        is_upright = (task.rotation + answer.turn) % 360 == decision.rotation
        return float(is_upright or (decision.gives_label and decision.flag == answer.flag))
    if answer.flag == Flag.NON_ENGLISH and decision.script:
        return 1.0
    if decision.asks_again and answer.text:
        return None  # Nobody has said yet what it reads.
    same_text = answer.text == decision.text or not KINDS[task.job.template.kind].gives_text
    return float(same_text and answer.flag == decision.flag)

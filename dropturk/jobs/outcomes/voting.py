"""What the answers to one task add up to. Nothing here writes to the database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dropturk.base.text import UNREAD_CHARACTER
from dropturk.datasets.models import Crop, Flag, Origin
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, JobTotals, Task, WorkerRecord
from dropturk.jobs.outcomes.ledger import Ledger
from dropturk.quality.stopping import NextStep, closing_confidence, keeping_confidence, next_step
from dropturk.quality.tallies import (
    MODEL_PROVEN,
    Tally,
    confidence_band,
    model_accuracy,
    overlook_rate,
    worker_accuracy,
)
from dropturk.quality.votes import Reading, Vote, weigh

# A task that is asked as needed goes to review after this many answers.
MOST_ANSWERS = 5
UNKNOWN_SCRIPT = "Zzzz"


@dataclass(frozen=True, slots=True)
class Result:
    """What closes a task. These are fields of `Task`."""

    text: str = ""
    flag: str = ""
    turn: int = 0
    script: str = ""
    origin: str = ""
    confidence: float = 0.0


@dataclass(frozen=True, slots=True)
class VoteCount:
    step: NextStep
    result: Result
    # The chance that each reading is right.
    chances: dict[Reading, float]
    # Whether there was more to go on than one person's word.
    is_witnessed: bool


def band_name(crop: Crop) -> str:
    return f"{crop.read_by_id}/{confidence_band(crop.confidence)}"


def model_record(totals: JobTotals, crop: Crop) -> Tally:
    """How the model that read this crop has done in the job, where it was about as confident."""
    return Tally(*totals.bands.get(band_name(crop), ()))


def has_model_reading(task: Task, crop: Crop) -> bool:
    """Whether a model has read the whole crop, as the task shows it, and the task asks for text."""
    has_read = bool(crop.read_by_id and crop.reading) and UNREAD_CHARACTER not in crop.reading
    return has_read and crop.rotation == task.rotation and KINDS[task.job.template.kind].gives_text


def model_vote(totals: JobTotals, task: Task, crop: Crop) -> Vote | None:
    if crop.is_blind or not has_model_reading(task, crop):
        return None
    return Vote(Reading(crop.reading), model_accuracy(crop.confidence, model_record(totals, crop)))


def repeats_model(ledger: Ledger, answer: Answer) -> bool | None:
    """For `Answer.repeats_model`. None unless it can show how often people share its mistakes."""
    task, crop = answer.task, answer.task.crop
    if not crop or not (crop.is_blind or task.state == Task.State.GOLD):
        return None
    # Junk never repeats the model, and would make everyone else's mistakes look independent.
    is_trying = worker_accuracy(ledger.record(task.job_id, answer.worker_id).tally) > 0.5
    if is_trying and not answer.lease.suggestion and has_model_reading(task, crop):
        return answer.text == crop.reading
    return None


def may_vote(answer: Answer, record: WorkerRecord) -> bool:
    return bool(answer.slot_id) and not (answer.fell_for_plant or record.is_paused)


def vote_of(answer: Answer, record: WorkerRecord) -> Vote:
    planted = Tally(record.planted_caught, record.planted)
    overlooks = overlook_rate(planted) if answer.lease.suggestion else None
    return Vote(answer.reading, worker_accuracy(record.tally), overlooks)


def count_votes(
    ledger: Ledger,
    task: Task,
    crop: Crop,
    voters: Sequence[Answer],
    model: Vote | None,
    second_model: Vote | None,
) -> VoteCount:
    job, totals = task.job, ledger.totals(task.job_id)
    votes = [vote_of(a, ledger.record(job.pk, a.worker_id)) for a in voters]
    # Nobody is shown the second model's reading, so it is weighed as one more blind typist's.
    if second_model and not task.rotation and KINDS[job.template.kind].gives_text:
        votes.append(second_model)
    verdict = weigh(votes, model, totals.shared_mistakes)
    typed = [answer.reading for answer in voters]
    # A model may tip the balance, but never gives a label that no person backs.
    read = [vote.reading for vote in (model, second_model) if vote]
    backed = (r for r in verdict.chances if r in typed or r not in read)
    reading = max(backed, key=verdict.chances.__getitem__)
    if accepted := task.is_accepted and majority(typed):
        reading = accepted
    confidence = verdict.chances[reading]

    if accepted:
        step = NextStep.CLOSE
    elif job.overlap is None:
        # Test samples measure every model to come, so they must meet the target by themselves.
        needed = closing_confidence(job.target, totals.labels(blind=crop.is_blind))
        if task.closed_by == Task.Closer.PEOPLE:
            needed = min(needed, keeping_confidence(job.target, task.confidence))
        step = next_step(confidence, needed, len(voters), MOST_ANSWERS)
    elif len(voters) < job.overlap:
        step = NextStep.ASK_AGAIN
    elif reading == majority(typed) or confidence >= job.target:
        step = NextStep.CLOSE
    else:
        step = NextStep.REVIEW
    is_model_proven = model is not None and model_record(totals, crop).right >= MODEL_PROVEN
    result = result_of(voters, reading, confidence)
    return VoteCount(step, result, verdict.chances, len(voters) > 1 or is_model_proven)


def majority(readings: Sequence[Reading]) -> Reading | None:
    """The reading that more than half of them give."""
    return next((each for each in readings if 2 * readings.count(each) > len(readings)), None)


def result_of(voters: Sequence[Answer], reading: Reading, confidence: float) -> Result:
    """The reading, with the turn and the script that most of those who gave it also gave."""
    # A text that was merged from several answers is backed by all of them.
    backers = [answer for answer in voters if answer.reading == reading] or voters
    origin = Origin.SUGGESTED if any(a.lease.suggestion for a in backers) else Origin.BLIND
    turn, script = 0, ""
    if any(answer.detail for answer in backers):
        [(turn, _)] = Counter(answer.turn for answer in backers).most_common(1)
        [(script, _)] = Counter(answer.script for answer in backers).most_common(1)
    script = (script or UNKNOWN_SCRIPT) if reading.flag == Flag.NON_ENGLISH else ""
    return Result(reading.text, reading.flag, turn, script, origin, confidence)

"""What the answers to one task add up to. Nothing here writes to the database."""

from collections.abc import Sequence
from dataclasses import dataclass

from dropturk.datasets.models import Crop, Flag, Label, Origin
from dropturk.jobs.books import Books
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, Job, Standing, Task
from dropturk.quality.stopping import Step, closing_confidence, keeping_confidence, next_step
from dropturk.quality.tallies import Tally, model_accuracy, overlook_rate, worker_accuracy
from dropturk.quality.votes import Reading, Vote, weigh

MOST_ANSWERS = 5  # before a task that is asked as needed goes to review
# The model alone can count against a worker once people have borne it out this often.
MODEL_BORNE_OUT = 12


@dataclass(frozen=True, slots=True)
class Count:
    step: Step
    reading: Reading
    confidence: float
    # The chance that each reading is right.
    chances: dict[Reading, float]
    # Whether there was more to go on than one person's word.
    is_witnessed: bool


def known_label(job: Job, crop: Crop) -> Label | None:
    """A label that votes do not change. A foreign word is open to those who read its script."""
    label = getattr(crop, "label", None)
    if label is None or label.origin not in (Origin.REVIEWED, Origin.IMPORTED):
        return None
    is_read_here = label.flag == Flag.NON_ENGLISH and job.pool and crop.script in job.pool.scripts
    return None if is_read_here else label


def model_vote(books: Books, crop: Crop) -> Vote | None:
    has_read = crop.read_by_id and crop.reading and not crop.is_blind
    if not (has_read and KINDS[books.job.template.kind].gives_text):
        return None
    return Vote(Reading(crop.reading), model_accuracy(crop.confidence, books.band(crop)))


def vote_of(answer: Answer, standing: Standing) -> Vote:
    planted = Tally(standing.planted_caught, standing.planted)
    overlooks = overlook_rate(planted) if answer.lease.suggestion else None
    return Vote(answer.reading, worker_accuracy(standing.tally), overlooks)


def count_votes(
    books: Books, task: Task, crop: Crop, voters: Sequence[Answer], model: Vote | None
) -> Count:
    job = books.job
    verdict = weigh([vote_of(a, books.standings[a.worker_id]) for a in voters], model)
    typed = [answer.reading for answer in voters]
    # The model may tip the balance, but never gives a label that no person backs.
    backed = (r for r in verdict.chances if r in typed or not model or r != model.reading)
    reading = max(backed, key=verdict.chances.__getitem__)
    confidence = verdict.chances[reading]

    if job.overlap is None:
        # Test samples measure every model to come, so they must meet the target by themselves.
        needed = closing_confidence(job.target, books.progress.labels(blind=crop.is_blind))
        if task.state == Task.State.DONE:
            needed = min(needed, keeping_confidence(job.target, task.confidence))
        step = next_step(confidence, needed, len(voters), MOST_ANSWERS)
    elif len(voters) < job.overlap:
        step = Step.ASK_AGAIN
    elif 2 * typed.count(reading) > len(typed) or confidence >= job.target:
        step = Step.CLOSE
    else:
        step = Step.REVIEW
    borne_out = model is not None and books.band(crop).right >= MODEL_BORNE_OUT
    return Count(step, reading, confidence, verdict.chances, len(voters) > 1 or borne_out)

"""When a task has had enough answers."""

from enum import Enum, auto

from dropturk.quality.tallies import Tally

# A job plans to make this share of the errors that its target allows, since its count of them is
# only an estimate.
PLANNED_ERRORS = 2 / 3
# While it has made fewer, one label may be up to this many times as doubtful as the target allows.
LEEWAY = 10
# One label may use up this share of the errors that are still to spare.
SHARE_OF_SPARE = 0.05


class NextStep(Enum):
    CLOSE = auto()
    ASK_AGAIN = auto()
    REVIEW = auto()


def closing_confidence(target: float, labels: Tally) -> float:
    """How sure a label must be to close, given the summed confidence of the job's labels so far.

    The bar falls gradually with the errors that the job has to spare. They are thus spent on the
    least doubtful labels, where each error saves the most answers.
    """
    spare = PLANNED_ERRORS * (1 - target) * labels.judged - labels.wrong
    return max(_least(target), target - SHARE_OF_SPARE * max(spare, 0))


def keeping_confidence(target: float, closed_at: float) -> float:
    """How sure a closed label must stay: only new doubt reopens it, not a stricter moment."""
    return min(target, max(_least(target), 1 - 2 * (1 - closed_at)))


def _least(target: float) -> float:
    return max(1 - LEEWAY * (1 - target), 0.75)


def next_step(confidence: float, needed: float, answers: int, most_answers: int) -> NextStep:
    if confidence >= needed:
        return NextStep.CLOSE
    return NextStep.ASK_AGAIN if answers < most_answers else NextStep.REVIEW


def may_pass_unseen(band: Tally, target: float) -> bool:
    """Whether the model has proved, at this confidence, that it meets the target alone."""
    return band.interval()[0] >= target

"""When a task has had enough answers."""

from enum import Enum, auto

from dropturk.quality.tallies import Tally

# While a job's labels are better than its target on average, one label may be this many times
# as doubtful as the target allows.
LEEWAY = 7


class NextStep(Enum):
    CLOSE = auto()
    ASK_AGAIN = auto()
    REVIEW = auto()


def closing_confidence(target: float, labels: Tally) -> float:
    """How sure a label must be to close, given the summed confidence of the job's labels so far.

    The leeway holds only while the job would keep a third of its allowed errors in reserve.
    """
    allowed = 1 - target
    spare = 2 / 3 * allowed * labels.judged - (labels.judged - labels.right)
    return _least(target) if spare > LEEWAY * allowed else target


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

"""How often a worker, or the model at one level of confidence, has been right."""

from bisect import bisect_right
from math import sqrt
from typing import NamedTuple

Z = 1.96
# The model's accuracy is measured separately between each pair of these confidences.
CONFIDENCE_EDGES = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995)
# The model alone can count against a worker once people have confirmed this many of its readings.
MODEL_PROVEN = 12
# How often a worker is taken to be right until their answers have been checked.
ORDINARY_WORKER = 0.88
# The share of mistakes that are a crop's one tempting misreading, until a job has measured it.
USUALLY_SHARED = 0.35


class Tally(NamedTuple):
    """`right` need not be whole: an answer that is right with a chance of 0.9 adds 0.9."""

    right: float = 0.0
    judged: int = 0

    @property
    def wrong(self) -> float:
        return self.judged - self.right

    @property
    def share(self) -> float | None:
        return min(max(self.right / self.judged, 0.0), 1.0) if self.judged else None

    def estimate(self, prior: float, weight: float) -> float:
        """The share right, as if `weight` answers that were `prior` right had come first."""
        return (self.right + prior * weight) / (self.judged + weight)

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share right."""
        if not self.judged:
            return 0.0, 1.0
        right = min(max(self.right, 0.0), self.judged)
        centre = right + Z**2 / 2
        margin = Z * sqrt(right * (self.judged - right) / self.judged + Z**2 / 4)
        size = self.judged + Z**2
        return max(0.0, (centre - margin) / size), min(1.0, (centre + margin) / size)


def worker_accuracy(answers: Tally) -> float:
    """A newcomer is taken for an ordinary worker, and nobody is taken for infallible."""
    return min(answers.estimate(prior=ORDINARY_WORKER, weight=8), 0.995)


def overlook_rate(planted: Tally) -> float:
    """How often a worker lets a wrong suggestion stand, from the planted ones they caught."""
    return 1 - planted.estimate(prior=0.7, weight=8)


def shared_mistakes(repeats: Tally, dissents: Tally) -> float:
    """The share of people's mistakes that repeat the model's, on the words that it misreads.

    The tallies are of answers that were checked without the model's help: those that were the same
    as its reading, and those that differed.
    """
    # A right answer differs from the model's reading just when the model is wrong.
    misread = (dissents.right + 1) / (dissents.right + repeats.right + 10)
    # All mistakes are counted and scaled, not only those on misread words. If people also err more
    # on just those words, the share comes out higher, and so does the risk that it stands for.
    mistakes = misread * (repeats.wrong + dissents.wrong)
    weight = 6
    share = (repeats.wrong + USUALLY_SHARED * weight) / (mistakes + weight)
    # People may share mistakes with each other that they do not share with the model.
    return min(max(share, 0.1), 0.9)


def confidence_band(confidence: float) -> int:
    return bisect_right(CONFIDENCE_EDGES, confidence)


def band_limits(band: int) -> tuple[float, float]:
    """The confidences in a band: from the first, up to but not including the second."""
    edges = (0.0, *CONFIDENCE_EDGES, 2.0)
    return edges[band], edges[band + 1]


def model_accuracy(confidence: float, band: Tally) -> float:
    """The model's own confidence counts for little once its readings have been checked."""
    return min(max(band.estimate(prior=0.85 * confidence, weight=10), 0.01), 0.999)

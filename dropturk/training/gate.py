"""Whether one model has earned another's place. Figures in, verdict out: no database."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dropturk.quality.tallies import Tally, Z

LEAST_WORDS = 200
# With fewer pages than this, their spread cannot be estimated, and words count as independent.
LEAST_GROUPS = 5
# Falls in F1 that two models of the same quality often show.
PAGE_TOLERANCE = 0.01
GENERAL_TOLERANCE = 0.015
LANGUAGE_TOLERANCE = 0.03


@dataclass(frozen=True)
class Scores:
    """One model's figures, as shares. Those on held-out pages are missing if there are none.

    An outside model reads no pages, and its speed is not ours to measure.
    """

    words: int
    right: int
    precision: float
    recall: float
    cer: float
    crops_per_second: float | None = None
    page_f1: float | None = None
    general_f1: float | None = None
    seconds_per_page: float | None = None
    languages_f1: float | None = None

    @property
    def accuracy(self) -> float | None:
        return self.right / self.words if self.words else None

    @property
    def interval(self) -> tuple[float, float]:
        return Tally(self.right, self.words).interval()


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    message: str


@dataclass(frozen=True)
class Result:
    challenger: Scores
    incumbent: Scores
    # Half the width of the 95% interval for the gain.
    noise: float

    @property
    def gain(self) -> float:
        return (self.challenger.accuracy or 0) - (self.incumbent.accuracy or 0)

    @property
    def checks(self) -> list[Check]:
        new, old = self.challenger, self.incumbent
        checks = [self._enough(), self._better()] if new.words else [self._enough()]
        if new.page_f1 is not None and old.page_f1 is not None:
            fall = old.page_f1 - new.page_f1
            checks.append(_no_worse("pages", "whole held-out pages", fall, PAGE_TOLERANCE))
        if new.general_f1 is not None and old.general_f1 is not None:
            fall = old.general_f1 - new.general_f1
            checks.append(_no_worse("general", "the general set", fall, GENERAL_TOLERANCE))
        if new.languages_f1 is not None and old.languages_f1 is not None:
            fall, where = old.languages_f1 - new.languages_f1, "Cyrillic, Greek and accents"
            checks.append(_no_worse("languages", where, fall, LANGUAGE_TOLERANCE))
        return checks

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def suits_specialist(self) -> bool:
        """A specialist reads only its own data sets, so it may have forgotten other print."""
        return all(
            check.passed for check in self.checks if check.name not in ("general", "languages")
        )

    def _enough(self) -> Check:
        words = self.challenger.words
        if words >= LEAST_WORDS:
            return Check("enough", True, f"{words:,} held-out words are labelled.")
        message = f"Too few test labels: label {LEAST_WORDS - words:,} more held-out words."
        return Check("enough", False, message)

    def _better(self) -> Check:
        change = f"word accuracy changes by {100 * self.gain:+.1f} ± {100 * self.noise:.1f} points"
        if self.gain > self.noise:
            return Check("better", True, f"Better beyond noise: {change}.")
        if self.gain <= 0:
            return Check("better", False, f"Not better: {change}.")
        more = math.ceil(self.challenger.words * ((self.noise / self.gain) ** 2 - 1)) + 1
        hint = f"About {more:,} more test labels would show whether a gain this small is real."
        return Check("better", False, f"Not better beyond noise: {change}. {hint}")


def _no_worse(name: str, where: str, fall: float, tolerance: float) -> Check:
    passed = fall <= tolerance
    verdict = "No regression" if passed else "Regressed"
    change = f"F1 changes by {-100 * fall:+z.1f} points (limit: {-100 * tolerance:.1f})"
    return Check(name, passed, f"{verdict} on {where}: {change}.")


@dataclass(frozen=True)
class Pair:
    """One crop: its page or writer, its words, and how many more the challenger got right."""

    group: object
    words: int
    gain: int


def noise(pairs: Sequence[Pair]) -> float:
    """The margin of a paired test. One lucky page is not a thousand pieces of evidence.

    It is the wider of McNemar's, which takes crops as independent, and the cluster-robust one.
    """
    total = sum(pair.words for pair in pairs)
    if not total:
        return 0.0
    variance: float = sum(pair.gain**2 for pair in pairs)
    mean = sum(pair.gain for pair in pairs) / total
    residuals: dict[object, float] = {}
    for pair in pairs:
        residuals[pair.group] = residuals.get(pair.group, 0) + pair.gain - mean * pair.words
    if (groups := len(residuals)) >= LEAST_GROUPS:
        variance = max(variance, sum(r**2 for r in residuals.values()) * groups / (groups - 1))
    return Z * math.sqrt(variance) / total

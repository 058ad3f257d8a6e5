"""Whether a field model has earned another's place. Figures in, verdict out: no database."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dropturk.quality.tallies import Z
from dropturk.training.gate import Check
from ocr_bridge.metrics import Matches

LEAST_PAGES = 5
# A field with this many held-out values may not lose more than this many points of F1.
LEAST_VALUES_OF_A_FIELD, FIELD_TOLERANCE = 20, 10
RESAMPLINGS = 1000


@dataclass(frozen=True)
class Scores:
    """One model's figures, in percent."""

    overall: Matches
    by_field: dict[str, Matches]
    # How many of its values are sure, and how many of those are right.
    sure: float
    sure_precision: float


@dataclass(frozen=True)
class Result:
    pages: int
    challenger: Scores
    incumbent: Scores
    # Half the width of the 95% interval for the gain.
    noise: float

    @property
    def gain(self) -> float:
        return self.challenger.overall.f1 - self.incumbent.overall.f1

    @property
    def rows(self) -> list[tuple[str, Matches, Matches]]:
        """Each field, with the incumbent's and then the challenger's matches."""
        old, new = self.incumbent.by_field, self.challenger.by_field
        return [(name, old[name], new[name]) for name in new]

    @property
    def checks(self) -> list[Check]:
        if self.pages < LEAST_PAGES:
            more = f"Too few test labels: label {LEAST_PAGES - self.pages} more held-out pages."
            return [Check("enough", False, more)]
        is_better = self.gain > self.noise
        verdict = "Better beyond noise" if is_better else "Not better beyond noise"
        worse = [
            name
            for name, old, new in self.rows
            if new.labelled >= LEAST_VALUES_OF_A_FIELD and old.f1 - new.f1 > FIELD_TOLERANCE
        ]
        regression = f"Regressed on {', '.join(worse)}." if worse else "No field regresses."
        return [
            Check("enough", True, f"{self.pages:,} held-out pages are labelled."),
            Check(
                "better",
                is_better,
                f"{verdict}: F1 changes by {self.gain:+.1f} ± {self.noise:.1f}.",
            ),
            Check("fields", not worse, regression),
        ]


def noise(pages: Sequence[tuple[Matches, Matches]]) -> float:
    """The margin of a paired bootstrap over pages, since a page's values go wrong together."""
    if not pages:
        return 0.0
    counts = np.array([[(2 * m.hits, m.labelled + m.found) for m in pair] for pair in pages])
    draws = np.random.default_rng(0).integers(len(pages), size=(RESAMPLINGS, len(pages)))
    sums = np.array([counts[draw].sum(0) for draw in draws])
    f1 = 100 * sums[..., 0] / sums[..., 1].clip(1)
    return float(Z * np.std(f1[:, 0] - f1[:, 1]))

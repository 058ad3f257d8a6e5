"""Ways to look at a ready-cut crop, whose margins and proportions are whatever its maker chose."""

from collections.abc import Sequence

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from ocr_bridge.page import Reading

# A crop that reads with less confidence than this is read in the other views too.
SECOND_LOOK = 0.9
_MOST_AFTER_DOUBT = 0.89  # The views share the network's faults, so they cannot make a word sure.
# Small letters that fill more of a crop's height than this can pass for capitals.
TALLEST_LETTERS = 0.45
_MOST_MARGIN = 0.18  # of the crop's height
# Each view's added margin above and below, in crop heights, and how much it is widened.
_VIEWS = ((0.0, 1.25), (0.0, 0.8), (0.08, 1.1))


def with_headroom(grey: np.ndarray) -> np.ndarray:
    """A line that was cut right at its ink gets back some paper above and below."""
    if grey.shape[1] < 3 * len(grey):
        return grey
    edges = np.abs(np.diff(grey.astype(np.int16), axis=1)).sum(1)
    letters = np.count_nonzero(edges > 0.5 * edges.max()) / len(grey)
    margin = min((letters / TALLEST_LETTERS - 1) / 2, _MOST_MARGIN)
    return _padded(grey, margin) if margin > 0 else grey


def other_views(grey: np.ndarray) -> list[np.ndarray]:
    padded = ((_padded(grey, margin), stretch) for margin, stretch in _VIEWS)
    return [
        cv2.resize(view, (round(view.shape[1] * stretch), len(view)), interpolation=cv2.INTER_AREA)
        for view, stretch in padded
    ]


def consensus(readings: Sequence[Reading]) -> Reading:
    """The reading nearest to the others. Those that differ from it count against its confidence."""

    def distance(reading: Reading) -> float:
        return sum(
            Levenshtein.distance(reading.text, other.text) * (other.confidence + 0.01) ** 0.3
            for other in readings
        )

    text = min(readings, key=distance).text
    support = sum(reading.confidence for reading in readings if reading.text == text)
    return Reading(text, min(support / len(readings), _MOST_AFTER_DOUBT))


def _padded(grey: np.ndarray, margin: float) -> np.ndarray:
    rows, paper = round(margin * len(grey)), float(np.median(grey[[0, -1]]))
    return cv2.copyMakeBorder(grey, rows, rows, rows, rows, cv2.BORDER_CONSTANT, value=(paper,))

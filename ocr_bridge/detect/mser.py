"""Finds level text with no network, from maximally stable extremal regions.

It is the baseline that the learned detector is measured against.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ocr_bridge.detect.lines import Line

_LARGEST = 2_000_000  # pixels
_BODY = 1.35  # a line's height over that of its taller letters


class MserDetector:
    def find(self, grey: np.ndarray) -> list[Line]:
        scale = min(math.sqrt(_LARGEST / grey.size), 2.0)
        if min(grey.shape) * scale < 8:
            return []
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        image = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
        # One pass finds dark regions on light ground and light on dark.
        _, found = cv2.MSER.create(4, 12, image.size // 100, 0.5).detectRegions(image)
        boxes = np.unique(np.reshape(found, (-1, 4)), axis=0).astype(int)
        widths, heights = boxes[:, 2], boxes[:, 3]
        letters = boxes[(heights >= 7) & (heights < image.shape[0] / 8) & (widths < 8 * heights)]

        # Each letter's middle band, widened, runs into its neighbours' and not into the next row.
        bands = np.zeros(image.shape, np.uint8)
        for x, y, width, height in letters.tolist():
            reach, inset = int(0.7 * height), int(0.35 * height)
            bands[y + inset : y + height - inset, max(x - reach, 0) : x + width + reach] = 1
        _, labels = cv2.connectedComponents(bands)
        rows = labels[letters[:, 1] + letters[:, 3] // 2, letters[:, 0]]
        lines = [_line(letters[rows == row] / scale) for row in np.unique(rows)]
        # The holes in letters, and their accents, are stable regions too.
        return [line for line in lines if not any(_within(line, other) for other in lines)]

    def find_large(self, grey: np.ndarray, found: Sequence[Line]) -> list[Line]:
        """Nothing: regions of every size are found at once."""
        return []

    def find_pale(self, grey: np.ndarray, pale: Sequence[Line]) -> list[Line]:
        """Nothing: so are regions of every contrast."""
        return []


def _within(line: Line, other: Line) -> bool:
    x, y = line.origin[0] + line.length / 2 - other.origin[0], line.origin[1] - other.origin[1]
    return line.length < other.length and 0 < x < other.length and abs(y) < 0.6 * other.height


def _line(letters: np.ndarray) -> Line:
    xs, ys, widths, heights = letters.T
    height = _BODY * float(np.quantile(heights, 0.8))
    tall = heights >= np.median(heights)
    middle = float(np.median((ys + heights)[tall])) - 0.28 * height
    return Line(
        (float(xs.min()), middle), (1.0, 0.0), float((xs + widths).max() - xs.min()), height
    )

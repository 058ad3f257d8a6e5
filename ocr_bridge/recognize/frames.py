"""A recogniser's output for several lines at once.

A line has only some dozens of frames, so NumPy would spend longer on each call than on the work.
Laid end to end, all the lines of a batch are decoded by the same few calls.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import cv2
import numpy as np

from ocr_bridge.recognize.alphabet import BLANK

# Logits this far below a frame's highest are raised to it. Arithmetic on tinier chances is slow.
_FLOOR = -40


@dataclass(frozen=True)
class Frames:
    """The `chances` of each class in each frame, and the `path` of the likeliest ones.

    `lines` says which frames are whose. A certain space stands before and after every line.
    """

    chances: np.ndarray
    path: np.ndarray
    lines: list[slice]

    @classmethod
    def of_logits(cls, lines: Sequence[np.ndarray], space: int) -> "Frames":
        """From each line's logits, as (frames, classes)."""
        # The blanks keep this space apart from any that a line begins or ends with.
        gap = np.full((3, lines[0].shape[1]), _FLOOR, np.float32)
        gap[range(3), (BLANK, space, BLANK)] = 0
        parts = [gap, *chain.from_iterable((line, gap) for line in lines)]
        scores, edges = np.concatenate(parts), list(accumulate(map(len, parts)))
        path = scores.argmax(1)
        # A softmax, in place. OpenCV's exponential is four times as fast as NumPy's.
        scores -= scores[np.arange(len(path)), path, None]
        cv2.exp(scores.clip(_FLOOR, 0, out=scores), scores)
        scores *= 1 / cv2.reduce(scores, 1, cv2.REDUCE_SUM)
        return cls(scores, path, list(map(slice, edges[::2], edges[1::2])))

    def line_at(self, frame: int) -> int:
        return bisect(self.lines, frame, key=lambda line: line.start) - 1

    def lines_with(self, flags: np.ndarray) -> list[slice]:
        """Those in which any frame is flagged."""
        if not flags.any():
            return []
        return [line for line in self.lines if flags[line].any()]

    def update_path(self, changed: slice) -> None:
        self.path[changed] = self.chances[changed].argmax(1)

"""A recogniser's output for several lines at once.

A line has only some dozens of frames, so NumPy would spend longer on each call than on the work.
Laid end to end, all the lines of a batch are decoded by the same few calls.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

import cv2
import numpy as np

from ocr_bridge.recognize.alphabet import BLANK


class Output(NamedTuple):
    """One line's `chances`, as (frames, classes), and the likeliest class of each frame."""

    chances: np.ndarray
    path: np.ndarray

    @classmethod
    def of_logits(cls, logits: np.ndarray) -> "Output":
        """A softmax, in place. OpenCV's exponential is four times as fast as NumPy's."""
        path = logits.argmax(1)
        logits -= logits[np.arange(len(path)), path, None]
        # Arithmetic on numbers much smaller than this is slow.
        cv2.exp(logits.clip(-40, 0, out=logits), logits)
        logits *= 1 / cv2.reduce(logits, 1, cv2.REDUCE_SUM)
        return cls(logits, path)


@dataclass(frozen=True)
class Frames:
    """`lines` says which frames are whose. A certain space stands before and after every line."""

    chances: np.ndarray
    path: np.ndarray
    lines: list[slice]

    @classmethod
    def joining(cls, outputs: Sequence[Output], space: int) -> "Frames":
        # The blanks keep this space apart from any that a line begins or ends with.
        path = np.array([BLANK, space, BLANK])
        gap = Output(np.equal.outer(path, np.arange(outputs[0].chances.shape[1])), path)
        parts = [gap, *chain.from_iterable((output, gap) for output in outputs)]
        edges = list(accumulate(len(part.path) for part in parts))
        return cls(
            np.concatenate([part.chances for part in parts]),
            np.concatenate([part.path for part in parts]),
            list(map(slice, edges[::2], edges[1::2])),
        )

    def line_at(self, frame: int) -> int:
        return bisect(self.lines, frame, key=lambda line: line.start) - 1

    def lines_with(self, flags: np.ndarray) -> list[slice]:
        """Those in which any frame is flagged."""
        if not flags.any():
            return []
        return [line for line in self.lines if flags[line].any()]

    def update_path(self, changed: slice) -> None:
        self.path[changed] = self.chances[changed].argmax(1)

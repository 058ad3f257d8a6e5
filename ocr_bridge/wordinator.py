"""Turns a line's readings into words with boxes."""

from collections.abc import Sequence

import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.recognize.ctc import Token, best_tokens


class Wordinator:
    def __init__(self, alphabet: Alphabet, lexicon: Sequence[str]) -> None:
        self.alphabet = alphabet

    def tokens(self, chances: np.ndarray) -> list[Token]:
        return best_tokens(chances, self.alphabet)


def is_noise(tokens: Sequence[Token]) -> bool:
    return False


def extents(
    tokens: Sequence[Token], line: Line, start: float, step: float
) -> list[tuple[float, float]]:
    """Where each word begins and ends along its line. Frame 0 begins at `start`, `step` wide.

    The recogniser says between which letters a word ends; the detector's gap there says just where.
    """
    height = line.height
    firsts = [start + (token.first + 0.5) * step for token in tokens]
    lasts = [start + (token.last + 0.5) * step for token in tokens]
    lefts, rights = [max(0.0, firsts[0] - 0.8 * height)], []
    for last, first in zip(lasts, firsts[1:], strict=False):
        gaps = [gap for gap in line.gaps if gap[1] > last and gap[0] < first]
        if gaps:
            right, left = max(gaps, key=lambda gap: min(gap[1], first) - max(gap[0], last))
        else:
            reach = min(0.35 * height, 0.4 * (first - last))
            right, left = last + reach, first - reach
        rights.append(right)
        lefts.append(left)
    rights.append(min(line.length, lasts[-1] + 0.9 * height))
    pad = 0.1 * height
    return [
        (min(left, first) - pad, max(right, last) + pad)
        for left, right, first, last in zip(lefts, rights, firsts, lasts, strict=True)
    ]

"""Expects on the rest of a page the kinds of letters that have been seen on it so far.

The multilingual recogniser learnt from text that is rich in accents. On a worn English page, it
would otherwise take every speck for one.
"""

from functools import cache

import numpy as np

from ocr_bridge.recognize.alphabet import LATIN
from ocr_bridge.recognize.ctc import firing_frames
from ocr_bridge.recognize.frames import Frames
from ocr_bridge.scripts import script_of_character

# A kind of letter is expected in full once it makes up this share of the page, or three times on
# the line itself. Otherwise its chances are scaled down, but never below the least weight.
USUAL_SHARE, ENOUGH_ON_A_LINE, LEAST_WEIGHT = 0.007, 3, 0.04
_KINDS = ("Latn", "Cyrl", "Grek")


class PageLetters:
    """Kind 0 is the Western alphabet and anything that a tuned model has added."""

    def __init__(self, characters: str) -> None:
        self._kinds = _kinds_of(characters)
        self._seen = np.zeros(1 + len(_KINDS))

    def weigh(self, frames: Frames) -> None:
        """Count these lines' letters, and scale their chances in place."""
        self._seen += self._count(frames.path)
        for line in frames.lines_with(self._kinds[frames.path] > 0):
            weights = ((self._seen / self._seen.sum() / USUAL_SHARE) ** 2).clip(LEAST_WEIGHT, 1)
            weights[self._count(frames.path[line]) >= ENOUGH_ON_A_LINE] = weights[0] = 1
            if weights.min() < 1:
                chances = frames.chances[line]
                chances *= weights.astype(np.float32)[self._kinds]
                chances /= chances.sum(1, keepdims=True)
                frames.update_path(line)

    def _count(self, path: np.ndarray) -> np.ndarray:
        return np.bincount(self._kinds[path[firing_frames(path)]], minlength=len(self._seen))


@cache
def _kinds_of(characters: str) -> np.ndarray:
    scripts = ("" if c in LATIN else script_of_character(c) for c in " " + characters)
    return np.array([1 + _KINDS.index(script) if script in _KINDS else 0 for script in scripts])

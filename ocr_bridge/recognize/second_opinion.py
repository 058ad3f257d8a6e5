"""Blends the Western recogniser's reading of a line into the multilingual one's.

The Western one has had a hundred times the training on worn English print, but it is blind to the
letters that it lacks. So it is only asked about doubtful words that seem to have none of them.
Both give (frames, classes) chances for the same strip, and the Western classes come first.
"""

import math
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.recognize.ctc import firing_frames

WESTERN_CLASSES, SPACE = len(Alphabet(LATIN)), Alphabet(LATIN).classes[" "]
# A word is doubtful if any of its frames is less sure than this of a letter.
SURE_FRAME = 0.9
# A line with a letter that it lacks, read this surely, is no business of the Western recogniser.
SURE_OTHER_LETTER = 0.9
# The log-odds of the Western reading grow with the log of the ratio of the two networks' doubts,
# and fall with the share of letters that differ: on handwriting it is confidently far off.
PER_DOUBT, PER_DIFFERENCE, HEAD_START = 1.5, 3.0, 1.0
# Below this share it is ignored. It never gets all, so that a disagreement lowers confidence.
LEAST_SHARE, MOST_SHARE = 0.3, 0.85


class Doubt:
    """Where the multilingual recogniser's `chances` for a line are unsure."""

    def __init__(self, chances: np.ndarray) -> None:
        self._chances, self._path = chances, chances.argmax(1)
        self._sureness = _sureness(chances, self._path)

    def frames(self) -> slice | None:
        """From the word before the first doubtful one to the word after the last."""
        path, unsure = self._path, np.flatnonzero(self._sureness < SURE_FRAME)
        others = self._sureness[path >= WESTERN_CLASSES]
        if not unsure.size or (others > SURE_OTHER_LETTER).any():
            return None
        spaces = np.flatnonzero((path[:-1] == SPACE) & (path[1:] != SPACE)).tolist()
        before = [frame for frame in spaces if frame < unsure[0] - 1]
        after = [frame for frame in spaces if frame > unsure[-1] + 1]
        return slice(before[-2] if before[1:] else 0, after[1] if after[1:] else len(path))

    def blend(self, frames: slice, western: np.ndarray) -> None:
        """Word by word and in place, with the larger share going to the surer of the two."""
        chances, paths = self._chances[frames], (self._path[frames], western.argmax(1))
        sureness = self._sureness[frames], _sureness(western, paths[1])
        spaces = np.flatnonzero((paths[0] == SPACE) & (paths[1] == SPACE))
        for start, end in pairwise([0, *spaces.tolist(), len(chances)]):
            word = slice(start, end)
            if end == start or sureness[0][word].min() >= SURE_FRAME:
                continue
            own, other = (0.02 - math.log(float(each[word].prod()) + 1e-30) for each in sureness)
            texts = (path[word][firing_frames(path[word])].tolist() for path in paths)
            difference = Levenshtein.normalized_distance(*texts)
            log_odds = PER_DOUBT * math.log(own / other) - PER_DIFFERENCE * difference + HEAD_START
            share = min(1 / (1 + math.exp(-log_odds)), MOST_SHARE)
            if share > LEAST_SHARE:
                # It cannot see the other letters, so their chances stay as they are.
                known = chances[word, :WESTERN_CLASSES]
                known += share * (known.sum(1, keepdims=True) * western[word] - known)


def _sureness(chances: np.ndarray, path: np.ndarray) -> np.ndarray:
    """Each frame's chance of its likeliest class. Doubt about when a letter fires is left out."""
    frames, padded = np.arange(len(path)), np.concatenate(([0], path, [0]))
    earlier, later = padded[:-2], padded[2:]
    beside = chances[frames, earlier] * (earlier != 0)
    beside += chances[frames, later] * ((later != 0) & (later != earlier))
    is_repeated = (earlier == path) | (later == path)
    return chances[frames, path] + np.where(path == 0, beside, chances[:, 0] * is_repeated)

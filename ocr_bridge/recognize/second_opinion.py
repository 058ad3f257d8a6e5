"""Blends the Western recogniser's reading of a line into the multilingual one's.

The Western one has had a hundred times the training on worn English print, but it is blind to the
letters that it lacks. So it is only asked about doubtful words that seem to have none of them.
Both give (frames, classes) chances for the same strip, and the Western classes come first.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.recognize.ctc import spelt
from ocr_bridge.recognize.frames import Frames

WESTERN_CLASSES, SPACE = len(Alphabet(LATIN)), Alphabet(LATIN).space
# It has this class, but takes underscores for the rules of a form, so it as good as lacks it.
UNDERSCORE = Alphabet(LATIN).classes["_"]
# A word is doubtful if any of its frames is less sure than this of a letter.
SURE_FRAME = 0.9
# It is shown this many frames on each side of such a word, or it would take the cut for a letter.
CONTEXT = 8
# A line with a letter that it lacks, read this surely, is no business of the Western recogniser.
SURE_OTHER_LETTER = 0.9
# Nor is one with several such letters, whose chances add up to this.
SEVERAL_OTHER_LETTERS = 2.0
# The log-odds of the Western reading grow with the log of the ratio of the two networks' doubts,
# and fall with the share of letters that differ: on handwriting it is confidently far off.
PER_DOUBT, PER_DIFFERENCE, HEAD_START = 1.5, 3.0, 1.0
# Below this share it is ignored. It never gets all, so that a disagreement lowers confidence.
LEAST_SHARE, MOST_SHARE = 0.3, 0.85


class Doubt:
    """Where the multilingual recogniser's `frames` are unsure."""

    def __init__(self, frames: Frames) -> None:
        self._frames, sureness = frames, _sureness(frames)
        self._path, self._sureness = frames.path.tolist(), sureness.tolist()
        self._is_unsure = sureness < SURE_FRAME
        is_other = (frames.path >= WESTERN_CLASSES) | (frames.path == UNDERSCORE)
        for line in frames.lines_with(is_other):
            others = sureness[line][is_other[line]]
            if others.max() > SURE_OTHER_LETTER or others.sum() > SEVERAL_OTHER_LETTERS:
                self._is_unsure[line] = False

    def spans(self) -> list[slice]:
        """The doubtful words, from space to space. Those close together on a line are one span."""
        path, unsure = self._frames.path, np.flatnonzero(self._is_unsure)
        spaces = np.flatnonzero((path[:-1] == SPACE) & (path[1:] != SPACE))
        starts = spaces[np.searchsorted(spaces, unsure - 1) - 1].tolist()
        stops = spaces[np.searchsorted(spaces, unsure + 1, "right")].tolist()
        spans: list[slice] = []
        for start, stop in dict.fromkeys(zip(starts, stops, strict=True)):
            line = self._frames.lines[self._frames.line_at(stop - 1)]
            if spans and spans[-1].stop > max(line.start, start - 3 * CONTEXT):
                start = spans.pop().start
            spans.append(slice(max(start, line.start), min(stop, line.stop)))
        return spans

    def blend(self, spans: Sequence[slice], western: Frames) -> None:
        """`western` has a line for each span. The surer reading of a word gets the larger share."""
        path, sureness = western.path.tolist(), _sureness(western).tolist()
        for span, line in zip(spans, western.lines, strict=True):
            shift = line.start - span.start
            frames = range(span.start, span.stop)
            spaces = [
                frame for frame in frames if self._path[frame] == SPACE == path[frame + shift]
            ]
            for start, end in pairwise([span.start, *spaces, span.stop]):
                own, other = slice(start, end), slice(start + shift, end + shift)
                if min(self._sureness[own], default=1) >= SURE_FRAME:
                    continue
                texts = spelt(self._path[own]), spelt(path[other])
                share = _share(
                    self._sureness[own], sureness[other], Levenshtein.normalized_distance(*texts)
                )
                if share > LEAST_SHARE:
                    # It cannot see the other letters, so their chances stay as they are.
                    known = self._frames.chances[own, :WESTERN_CLASSES]
                    known += share * (known.sum(1, keepdims=True) * western.chances[other] - known)
                    self._frames.update_path(own)


def _share(own: list[float], western: list[float], difference: float) -> float:
    """The Western recogniser's, from how sure the two are in each frame of a word."""
    doubt, western_doubt = (0.02 - math.log(math.prod(each) + 1e-30) for each in (own, western))
    log_odds = (
        PER_DOUBT * math.log(doubt / western_doubt) - PER_DIFFERENCE * difference + HEAD_START
    )
    return min(1 / (1 + math.exp(-log_odds)), MOST_SHARE)


def _sureness(frames: Frames) -> np.ndarray:
    """Each frame's chance of its likeliest class. Doubt about when a letter fires is left out."""
    chances, path = frames.chances, frames.path
    rows, padded = np.arange(len(path)), np.concatenate(([0], path, [0]))
    earlier, later = padded[:-2], padded[2:]
    beside = chances[rows, earlier] * (earlier != 0)
    beside += chances[rows, later] * ((later != 0) & (later != earlier))
    is_repeated = (earlier == path) | (later == path)
    return chances[rows, path] + np.where(path == 0, beside, chances[:, 0] * is_repeated)

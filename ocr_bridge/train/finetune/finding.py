"""What a labelled page should teach the detector, given what the starting model finds on it.

People draw boxes loosely and leave some print unlabelled. Taken as they are, their labels would
teach it to miss words that it reads well.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ocr_bridge.metrics import overlaps
from ocr_bridge.page import Page, Quad, Word
from ocr_bridge.train.crops import height_of, line_through
from ocr_bridge.train.finetune.corpus import WholePage, lines_of
from ocr_bridge.wordinator import PAD

LEGIBLE = 0.5  # confidence
COVERED = 0.7  # of a label's width


@dataclass(frozen=True)
class Lesson:
    """`ignored` places are neither word nor background. `loose` boxes hold whole lines."""

    page: Page
    ignored: Sequence[Quad]
    loose: bool


def lesson_of(labelled: WholePage, found: Page) -> Lesson:
    """A word that is read already keeps the box it was found in. The labels supply the rest."""
    words = labelled.words
    legible = [word for word in found.words if word.confidence >= LEGIBLE]
    share, iou = overlaps([word.box for word in legible], [label.box for label in words])
    touches = (share > 0.5) | (iou > 0.1)
    unlabelled = [word.quad for word, row in zip(legible, touches, strict=True) if not row.any()]
    loose = sum(" " in word.text for word in words) > 0.1 * len(words)
    lines = lines_of(words if loose else _merged(words, legible, touches))
    numbered = tuple(replace(word, line=i) for i, line in enumerate(lines) for word in line)
    return Lesson(replace(found, words=numbered), [*labelled.ignored, *unlabelled], loose)


def _merged(labels: Sequence[Word], legible: Sequence[Word], touches: np.ndarray) -> list[Word]:
    read = np.array(
        [
            _covered(label, compress(legible, column)) >= COVERED
            for label, column in zip(labels, touches.T, strict=True)
        ]
    )
    kept = [row.any() and read[row].all() for row in touches]
    missed = ~touches[np.array(kept, bool)].any(0)
    return [*map(_unpadded, compress(legible, kept)), *compress(labels, missed)]


def _covered(label: Word, words: Iterable[Word]) -> float:
    left, _, right, _ = label.box
    return sum(min(w.box[2], right) - max(w.box[0], left) for w in words) / (right - left)


def _unpadded(word: Word) -> Word:
    line, pad = line_through([word]), PAD * height_of(word)
    return replace(word, quad=line.quad(pad, line.length - pad))

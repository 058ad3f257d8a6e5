"""A user's labelled pages and crops, in memory as training examples."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from statistics import median

import cv2
import numpy as np

from ocr_bridge import imaging
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels
from ocr_bridge.formats.geometry import scaled
from ocr_bridge.page import Quad, Word
from ocr_bridge.recognize.strips import FRAME, HEIGHT
from ocr_bridge.recognize.trim import trim
from ocr_bridge.scripts import flip_right_to_left
from ocr_bridge.train.crops import columns_needed, gap_between, height_of, line_through
from ocr_bridge.train.tiles import LINK

MOST_BYTES = 3 * 2**30
TALLEST = 48  # pixels of text height that are kept
WIDEST = 3072  # columns of a strip
MOST_STRETCH = 2.5
LEAST_CONTRAST = 8  # grey levels
HELD_OUT_SHARE, LEAST_HELD_OUT, MOST_HELD_OUT = 0.04, 150, 600  # words


@dataclass(frozen=True, slots=True)
class Example:
    """`text` is in the order of the pixels. The outer `border` of `grey` is its surroundings."""

    grey: np.ndarray
    text: str
    border: int = 0

    @property
    def crop(self) -> np.ndarray:
        """With a little of its surroundings, as people cut crops."""
        inset = self.border * 2 // 3
        return self.grey[inset : len(self.grey) - inset, inset : self.grey.shape[1] - inset]

    @property
    def columns(self) -> float:
        height, width = (side - 2 * self.border for side in self.grey.shape)
        return width * HEIGHT / height


@dataclass(frozen=True, slots=True)
class WholePage:
    """Every word on it has a box."""

    grey: np.ndarray
    words: Sequence[Word]
    ignored: Sequence[Quad]


@dataclass
class Corpus:
    examples: list[Example] = field(default_factory=list)
    pages: list[WholePage] = field(default_factory=list)
    # Never trained on, so that confidence can be calibrated on them.
    held_out: list[Example] = field(default_factory=list)
    labels: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    size: int = 0

    def add(self, example: Example) -> bool:
        if example.columns > WIDEST:
            self.left_out[f"over {WIDEST // HEIGHT} times as wide as high"] += 1
        elif example.text and np.ptp(example.grey) < LEAST_CONTRAST:
            self.left_out["with text for an image that is blank"] += 1
        elif columns_needed(example.text) > MOST_STRETCH * max(example.columns, 2 * FRAME):
            self.left_out["with more text than the image could hold"] += 1
        else:
            self.examples.append(example)
            self.size += example.grey.nbytes
            return True
        return False


def gather(
    labels: Labels, rng: Random, deadline: float, guesses: Sequence[LabelledPage] = ()
) -> Corpus:
    """Load in random order, so that what fits the time and the memory is a fair sample.

    `guesses` are a model's readings. They come last, and none is held out.
    """
    corpus = Corpus(
        left_out=Counter({"with a missing image or no usable label": len(labels.skipped)})
    )
    on_pages = {page.group for page in labels.pages} - {""}
    crops = [crop for crop in labels.crops if not (crop.text and crop.group in on_pages)]
    records: list[LabelledCrop | LabelledPage] = [*crops, *labels.pages]
    rng.shuffle(records)
    spare = min(HELD_OUT_SHARE * sum(map(_words_in, records)), MOST_HELD_OUT)
    spare *= spare >= LEAST_HELD_OUT
    for turn, record in enumerate([*records, *guesses]):
        count = len(record.words) if isinstance(record, LabelledPage) else 1
        if corpus.size > MOST_BYTES or (corpus.labels >= 200 and time.monotonic() > deadline):
            corpus.left_out["for lack of time or memory"] += count
            continue
        try:
            grey = imaging.decolorize(next(imaging.load_pages(record.image)))
        except BadFile:
            corpus.left_out["in images that could not be read"] += count
            continue
        is_spare = 0 < turn < len(records) and 0 < _words_in(record) <= spare
        spare -= is_spare * _words_in(record)
        part = Corpus(left_out=corpus.left_out) if is_spare else corpus
        if isinstance(record, LabelledPage):
            _add_page(part, rng, grey, record, in_runs=not is_spare)
        else:
            grey = trim(grey)
            grey = _shrunk(grey, TALLEST / len(grey))
            part.labels += part.add(Example(grey, flip_right_to_left(record.text)))
        corpus.held_out += part.examples if is_spare else []
    corpus.left_out = +corpus.left_out
    return corpus


def _words_in(record: LabelledCrop | LabelledPage) -> int:
    parts = record.words if isinstance(record, LabelledPage) else [record]
    return sum(len(part.text.split()) for part in parts)


def _shrunk(grey: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA) if scale < 1 else grey


def _add_page(
    corpus: Corpus, rng: Random, grey: np.ndarray, labelled: LabelledPage, in_runs: bool
) -> None:
    usable = [word for word in labelled.words if _is_on_page(word, grey)]
    corpus.left_out["with a box that is empty or off the page"] += len(labelled.words) - len(usable)
    if not usable:
        return
    scale = min(1.0, TALLEST / median(map(height_of, usable)))
    grey = _shrunk(grey, scale)
    words = [
        Word(flip_right_to_left(word.text), scaled(word.quad, scale, scale)) for word in usable
    ]
    for line in lines_of(words):
        corpus.labels += sum(corpus.add(_cut(grey, [word])) for word in line)
        for run in _runs(rng, line) if in_runs else ():
            corpus.add(_cut(grey, run))
    if labelled.complete:
        ignored = [scaled(quad, scale, scale) for quad in labelled.ignored]
        corpus.pages.append(WholePage(grey, words, ignored))
        corpus.size += grey.nbytes


def _is_on_page(word: Word, grey: np.ndarray) -> bool:
    left, top, right, bottom = word.box
    inside = 0 <= left + right <= 2 * grey.shape[1] and 0 <= top + bottom <= 2 * grey.shape[0]
    return inside and right > left and bottom > top and 3 <= height_of(word) <= max(grey.shape)


def lines_of(words: Sequence[Word]) -> list[list[Word]]:
    """Label files seldom say which words share a line, so each joins its nearest neighbour."""
    quads = np.array([word.quad for word in words])
    starts, ends = quads[:, [0, 3]].mean(1), quads[:, [1, 2]].mean(1)
    heights = np.array([height_of(word) for word in words])
    follower: dict[int, int] = {}
    followers: set[int] = set()
    for i, (start, end) in enumerate(zip(starts, ends, strict=True)):
        x, y = (end - start) / max(float(np.linalg.norm(end - start)), 1e-6)
        usual = (heights + heights[i]) / 2
        gap, offset = (starts - end) @ (x, y) / usual, (starts - end) @ (-y, x) / usual
        fits = (gap > -0.3) & (gap < LINK) & (abs(offset) < 0.3) & ((starts - start) @ (x, y) > 0)
        fits &= abs(heights - heights[i]) < 0.7 * usual
        if fits.any() and (nearest := int(np.where(fits, gap, np.inf).argmin())) not in followers:
            follower[i] = nearest
            followers.add(nearest)
    lines = [[i] for i in range(len(words)) if i not in followers]
    for line in lines:
        while line[-1] in follower:
            line.append(follower[line[-1]])
    return [[words[i] for i in line] for line in lines]


def _runs(rng: Random, line: list[Word]) -> Iterator[list[Word]]:
    """A line in pieces of several words, since the engine reads a page by lines."""
    runs, most = [line[:1]], rng.randint(2, 6)
    for left, right in pairwise(line):
        if len(runs[-1]) == most or len(left.text) > 40 or _may_touch(left, right):
            runs.append([])
            most = rng.randint(2, 6)
        runs[-1].append(right)
    return (run for run in runs if len(run) > 1)


def _may_touch(left: Word, right: Word) -> bool:
    """People also box the parts of "7/16" apart, which must not teach a space between them.

    Between words, a small gap at a sign is usually a space. Leaving those out would teach joining.
    """
    at_a_sign = not (left.text[-1] + right.text[0]).isalnum()
    in_a_number = all(any(map(str.isdigit, word.text)) for word in (left, right))
    return at_a_sign and gap_between(left, right) < (0.5 if in_a_number else 0.12)


def _cut(grey: np.ndarray, run: Sequence[Word]) -> Example:
    line = line_through(run)
    rows = min(round(line.height), TALLEST)
    border = max(1, round(0.35 * rows))
    reach = border * line.height / rows
    pixels = line.cut(grey, -reach, line.length + reach, line.height + 2 * reach, rows + 2 * border)
    return Example(pixels, " ".join(word.text for word in run), border)

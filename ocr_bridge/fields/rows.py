"""Rows as the eye sees them, so that a label meets its value across any gap."""

import math
import re
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise, product
from typing import Self

import numpy as np

from ocr_bridge.page import Box, Page, Word

# A gap wider than this many text heights parts two cells of a row.
CELL_GAP = 2.2
# Two cells are on one row if their levels differ by less than this many text heights.
ROW_TOLERANCE = 0.6
# The slope at a place is taken from the text within about this many text heights of it.
SLOPE_REACH = 5
MOST_SLOPE_SOURCES = 300
MIN_SPACED_LETTERS = 4


def plain(text: str) -> str:
    """The text in capitals without accents, character for character."""
    if text.isascii():
        return text.upper()
    return "".join(unicodedata.normalize("NFD", letter.upper())[0] for letter in text)


@dataclass(frozen=True)
class Row:
    """Words side by side, from left to right."""

    words: tuple[Word, ...]
    page: int

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def box(self) -> Box:
        lefts, tops, rights, bottoms = zip(*(word.box for word in self.words), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    @cached_property
    def height(self) -> float:
        return statistics.median(map(_height, self.words))

    @cached_property
    def cells(self) -> list[Self]:
        gaps = (after.box[0] - before.box[2] for before, after in pairwise(self.words))
        cuts = [index for index, gap in enumerate(gaps, 1) if gap > CELL_GAP * self.height]
        spans = pairwise([0, *cuts, len(self.words)])
        return [type(self)(self.words[start:end], self.page) for start, end in spans]

    def part(self, start: int, end: int) -> "Row":
        """The words that hold these characters of the text."""
        ends = accumulate(len(word.text) + 1 for word in self.words)
        spans = (
            (word, stop - len(word.text) - 1, stop - 1)
            for word, stop in zip(self.words, ends, strict=True)
        )
        return Row(tuple(word for word, a, b in spans if a < end and b > start), self.page)


def rows_of(page: Page) -> list[Row]:
    """The page's rows from top to bottom, allowing for tilt and perspective.

    The pieces whose levels are closest are joined first. Joining from the top down would let one
    piece that lies between two rows shift every later label onto its neighbour's value.
    """
    split = ([part for word in line for part in _at_spaces(word)] for line in page.lines)
    lines = [Row(tuple(sorted(line, key=_centre)), page.number) for line in split if line]
    cells = [_unspaced(cell) for line in lines for cell in line.cells]
    if not cells:
        return []
    pieces = sorted(zip(_levels(cells), cells, strict=True), key=lambda piece: piece[0])
    # A row is a run of `pieces`. These map each run's first index to its last, and back.
    last_of, first_of = list(range(len(pieces))), list(range(len(pieces)))
    for seam in sorted(range(1, len(pieces)), key=lambda i: pieces[i][0] - pieces[i - 1][0]):
        first, last = first_of[seam - 1], last_of[seam]
        pairs = product(pieces[first:seam], pieces[seam : last + 1])
        if all(_beside(a, b, level_b - level_a) for (level_a, a), (level_b, b) in pairs):
            last_of[first], first_of[last] = last, first
    rows, first = [], 0
    while first < len(pieces):
        words = (word for _, cell in pieces[first : last_of[first] + 1] for word in cell.words)
        rows.append(Row(tuple(sorted(words, key=_centre)), page.number))
        first = last_of[first] + 1
    return rows


def part_of(word: Word, start: int, end: int) -> Word:
    """Some of a word's letters, which are taken to be equally wide."""
    if end - start == len(word.text):
        return word
    top_left, top_right, bottom_right, bottom_left = word.quad
    a, b, d, c = (
        (left[0] + share * (right[0] - left[0]), left[1] + share * (right[1] - left[1]))
        for left, right in ((top_left, top_right), (bottom_left, bottom_right))
        for share in (start / len(word.text), end / len(word.text))
    )
    return replace(word, text=word.text[start:end], quad=(a, b, c, d))


def _at_spaces(word: Word) -> list[Word]:
    """A corrected word, or a line that was cut whole, may have spaces in it."""
    return [part_of(word, *piece.span()) for piece in re.finditer(r"\S+", word.text)]


def _levels(cells: Sequence[Row]) -> list[float]:
    """How far down each cell would be if it slid along its line to the middle of the page.

    The slope changes down a photographed page, so it is taken from the cells nearby. A long cell
    shows it much better than a short one.
    """
    starts = np.array([cell.words[0].quad for cell in cells])[:, (0, 3)].mean(1)
    ends = np.array([cell.words[-1].quad for cell in cells])[:, (1, 2)].mean(1)
    (x, y), (run, rise) = ((starts + ends) / 2).T, (ends - starts).T
    height = statistics.median(cell.height for cell in cells)
    lengths = np.where(run > np.abs(rise), run, 0)
    longest = np.argsort(-lengths)[:MOST_SLOPE_SOURCES]
    nearness = 1 / (1 + ((y[:, None] - y[longest]) / (SLOPE_REACH * height)) ** 2) ** 2
    weights = nearness * lengths[longest] ** 2
    slopes = weights @ (rise / run.clip(1))[longest] / weights.sum(1).clip(1e-9)
    return (y - slopes * (x - x.mean())).tolist()


def _unspaced(cell: Row) -> Row:
    """Join what is printed L I K E  T H I S, except across its wider gaps."""
    words: list[Word] = []
    for single, group in groupby(cell.words, key=lambda word: len(word.text) == 1):
        first, *rest = run = list(group)
        if not single or len(run) < MIN_SPACED_LETTERS:
            words += run
            continue
        steps = [_centre(after)[0] - _centre(before)[0] for before, after in pairwise(run)]
        widest = 1.5 * statistics.median(steps)
        words.append(first)
        for step, letter in zip(steps, rest, strict=True):
            words.append(letter if step > widest else _joined(words.pop(), letter))
    return Row(tuple(words), cell.page)


def _joined(left: Word, right: Word) -> Word:
    quad = left.quad[0], right.quad[1], right.quad[2], left.quad[3]
    return Word(left.text + right.text, quad, min(left.confidence, right.confidence), left.line)


def _beside(cell: Row, other: Row, drop: float) -> bool:
    shared = min(cell.box[2], other.box[2]) - max(cell.box[0], other.box[0])
    return shared < cell.height and drop < ROW_TOLERANCE * (cell.height + other.height) / 2


def _centre(word: Word) -> tuple[float, float]:
    a, b, c, d = word.quad
    return (a[0] + b[0] + c[0] + d[0]) / 4, (a[1] + b[1] + c[1] + d[1]) / 4


def _height(word: Word) -> float:
    return max(1, math.dist(word.quad[0], word.quad[3]))

"""Rows as the eye sees them, so that a label meets its value across any gap."""

import math
import re
import statistics
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Self

from ocr_bridge.page import Box, Page, Word

# A gap wider than this many text heights parts two cells of a row.
CELL_GAP = 2.2
ROW_TOLERANCE = 0.6
MIN_SPACED_LETTERS = 4


@dataclass(frozen=True, slots=True)
class Field:
    """A date's value is ISO, and `ambiguous` if its day and month could change places."""

    value: str
    page: int
    box: Box
    confidence: float
    ambiguous: bool = False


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
        """The text in capitals without accents, character for character."""
        return "".join(unicodedata.normalize("NFD", c.upper())[0] for c in self.text)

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


@dataclass(frozen=True)
class Candidate:
    value: str
    where: Row
    score: float
    ambiguous: bool = False


def best(candidates: Iterable[Candidate]) -> Field | None:
    """The winner's confidence is its words' times its share of the evidence.

    Scores act as log odds against the chance that the field is absent, which scores zero.
    """
    strongest: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        strongest.setdefault(candidate.value, candidate)
    winner = next(iter(strongest.values()), None)
    if winner is None or winner.score <= 0:
        return None
    scores = [0, *(candidate.score for candidate in strongest.values())]
    share = 1 / sum(math.exp(score - winner.score) for score in scores)
    confidence = round(share * min(word.confidence for word in winner.where.words), 4)
    return Field(winner.value, winner.where.page, winner.where.box, confidence, winner.ambiguous)


def rows_of(page: Page) -> list[Row]:
    """Each piece of a line joins the row that it continues best, allowing for the page's tilt."""
    lines = [Row(tuple(sorted(line, key=_centre)), page.number) for line in page.lines]
    cells = [_unspaced(cell) for line in lines for cell in line.cells]
    slope = _slope(cells)

    def level(cell: Row) -> float:
        return statistics.median(y - slope * x for x, y in map(_centre, cell.words))

    rows: list[list[tuple[float, Row]]] = []
    for y, cell in sorted(((level(cell), cell) for cell in cells), key=lambda pair: pair[0]):
        last = rows[-1] if rows else []
        if last and all(_beside(cell, other, y - other_y) for other_y, other in last):
            last.append((y, cell))
        else:
            rows.append([(y, cell)])
    ordered = (sorted((w for _, cell in row for w in cell.words), key=_centre) for row in rows)
    return [Row(tuple(words), page.number) for words in ordered]


def above(rows: Sequence[Row], index: int, part: Row) -> str:
    """The heading that stands directly over a part of `rows[index]`, as in a table."""
    if index == 0 or rows[index - 1].page != part.page:
        return ""
    left, top, right, _ = part.box
    over = [cell for cell in rows[index - 1].cells if cell.box[0] < right and cell.box[2] > left]
    return " ".join(cell.plain for cell in over if top - cell.box[3] < 2.5 * part.height)


def weigh(text: str, cues: Sequence[tuple[re.Pattern[str], float]]) -> float:
    return sum(weight for pattern, weight in cues if pattern.search(text))


def cues(*pairs: tuple[str, float]) -> list[tuple[re.Pattern[str], float]]:
    return [(re.compile(pattern, re.VERBOSE), weight) for pattern, weight in pairs]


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


def _slope(cells: Sequence[Row]) -> float:
    spans = ((_centre(cell.words[0]), _centre(cell.words[-1]), cell.height) for cell in cells)
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b, height in spans if b[0] - a[0] > 5 * height]
    return statistics.median(slopes) if slopes else 0


def _centre(word: Word) -> tuple[float, float]:
    return sum(x for x, _ in word.quad) / 4, sum(y for _, y in word.quad) / 4


def _height(word: Word) -> float:
    return max(1, math.dist(word.quad[0], word.quad[3]))

"""Words that stand close together on a line, measured on the page with its tilt taken out."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, groupby, pairwise
from statistics import median
from typing import NamedTuple, TypeAlias

import numpy as np

from ocr_bridge.languages import CURRENCY_SIGNS
from ocr_bridge.page import Point, Word

# Gaps between word boxes, in text heights: those that end a run of text, that may part two cells
# of a table, and that may part two figures.
RUN_GAP, CELL_GAP, FIGURE_GAP = 1.5, 0.55, 0.25
PROSE_LENGTH = 9  # text heights
GUIDES = 300  # The longest runs show the slope.
FIGURE = re.compile(r"[^\w]*\d[\d\W]*[a-z]?\W*|[-–—−*#†‡.x]+|n[./]?a\.?", re.IGNORECASE)
# These belong to the number just before them.
TRAILING_SIGNS = frozenset("%‰€₽₺₴₸₫")
# These belong to the words after them, however far away those are.
PREFIX = re.compile(rf"[•·▪●○■{CURRENCY_SIGNS}]|\(?[a-z]\)|\(?[ivx]+\)")
ITEM_MARKER = re.compile(r"[-–*o]|\(?(\d{1,2}|[a-zA-Z]|[ivx]+)[.)]|\d{1,2}(\.\d{1,2})+\.?")


class Frame(NamedTuple):
    """The page turned about its corner so that its text is level."""

    cos: float
    sin: float

    def of(self, x: float, y: float) -> Point:
        return x * self.cos + y * self.sin, y * self.cos - x * self.sin

    def on_page(self, x: float, y: float) -> Point:
        return x * self.cos - y * self.sin, y * self.cos + x * self.sin


class Placed(NamedTuple):
    left: float
    right: float
    y: float
    height: float
    word: Word


@dataclass(slots=True, eq=False)
class Phrase:
    """`y` is its middle. `level` is the same, corrected for a slope that varies down a photo."""

    words: Sequence[Placed]
    left: float
    right: float
    y: float
    height: float
    level: float

    @classmethod
    def of(cls, words: Sequence[Placed]) -> "Phrase":
        y = sum(word.y for word in words) / len(words)
        left, right = min(word.left for word in words), max(word.right for word in words)
        return cls(words, left, right, y, max(word.height for word in words), y)

    @property
    def text(self) -> str:
        return " ".join(placed.word.text for placed in self.words)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_prose(self) -> bool:
        return self.right - self.left > PROSE_LENGTH * self.height and len(self.words) > 1

    @property
    def is_figure(self) -> bool:
        """A number with its signs, or something that stands for one."""
        return bool(FIGURE.fullmatch(self.text))


Row: TypeAlias = list[Phrase]


def level_runs(words: Sequence[Word]) -> tuple[Frame, list[Phrase], list[list[Word]]]:
    """The runs of text that go across the page, and the lines that go some other way."""
    lines = [list(line) for _, line in groupby(words, key=lambda word: word.line)]
    directions = np.reshape(list(map(_direction, lines)), (-1, 2))
    goes_across = np.cos(directions[:, 0]) > 0.6
    others = list(compress(lines, ~goes_across))
    if not goes_across.any():
        return Frame(1, 0), [], others
    angles, lengths = directions[goes_across].T
    weights = np.square(lengths) + 1e-9
    tilt = float(np.quantile(angles, 0.5, weights=weights, method="inverted_cdf"))
    frame = Frame(math.cos(tilt), math.sin(tilt))
    across = [[_placed(word, frame) for word in line] for line in compress(lines, goes_across)]
    runs = [Phrase.of(part) for line in across for part in _split(line, RUN_GAP)]
    guides = np.argsort(weights)[-GUIDES:]
    ys = [Phrase.of(across[i]).y for i in guides]
    _correct_levels(runs, ys, angles[guides] - tilt, weights[guides])
    return frame, runs, others


def _direction(line: list[Word]) -> tuple[float, float]:
    """A line's angle and length. Some engines give level boxes to the words of a sloping line."""
    (a, _, _, d), (_, b, c, _) = line[0].quad, line[-1].quad
    x, y = (b[0] + c[0] - a[0] - d[0]) / 2, (b[1] + c[1] - a[1] - d[1]) / 2
    first = line[0].quad
    if x * (first[1][0] - a[0]) + y * (first[1][1] - a[1]) < 0:  # It is written right to left.
        x, y = -x, -y
    return math.atan2(y, x), math.hypot(x, y)


def _placed(word: Word, frame: Frame) -> Placed:
    a, b, c, d = word.quad
    left, first = frame.of((a[0] + d[0]) / 2, (a[1] + d[1]) / 2)
    right, last = frame.of((b[0] + c[0]) / 2, (b[1] + c[1]) / 2)
    return Placed(left, right, (first + last) / 2, max(math.dist(a, d), 1), word)


def _correct_levels(
    runs: list[Phrase], ys: list[float], slopes: np.ndarray, weights: np.ndarray
) -> None:
    """In a photo the slope changes down the page, so each run is levelled by those around it."""
    middles, levels = np.array([(run.middle, run.y) for run in runs]).T
    reach = 6 * median(run.height for run in runs)
    pull = weights / (1 + np.square(np.square((levels[:, None] - ys) / reach)))
    levels = levels - np.tan(pull @ slopes / pull.sum(1)) * (middles - middles.mean())
    for run, level in zip(runs, levels.tolist(), strict=True):
        run.level = level


def _split(words: Sequence[Placed], gap: float, figure_gap: float = math.inf) -> list[list[Placed]]:
    parts = [[words[0]]]
    for before, word in pairwise(words):
        space = max(word.left - before.right, before.left - word.right) / word.height
        parts_figures = space > figure_gap and are_two_figures(before.word.text, word.word.text)
        if space > gap or parts_figures:
            parts.append([])
        parts[-1].append(word)
    return parts


def are_two_figures(first: str, second: str) -> bool:
    """Rather than one with its margin of error in brackets."""
    return (second[0] != "(" or first[0] == "(") and all(
        FIGURE.fullmatch(text) and any(map(str.isdigit, text)) for text in (first, second)
    )


def cell_phrases(row: Row) -> Row:
    """A row's runs, cut wherever one cell of a table could end and the next begin."""
    parts: list[list[Placed]] = []
    for part in chain.from_iterable(_split(run.words, CELL_GAP, FIGURE_GAP) for run in row):
        if parts and _belong_together(parts[-1], part):
            parts[-1] += part
        else:
            parts.append(part)
    return list(map(Phrase.of, parts))


def _belong_together(before: list[Placed], after: list[Placed]) -> bool:
    """As a bullet and its text do, or a currency sign and its amount."""
    gap = (after[0].left - before[-1].right) / after[0].height
    if PREFIX.fullmatch(before[-1].word.text) and (len(before) == 1 or gap < CELL_GAP):
        return gap < (8 if before[-1].word.text in CURRENCY_SIGNS else 2.5)
    return gap < 0.1 or (gap < 1 and len(after) == 1 and after[0].word.text in TRAILING_SIGNS)


def without_marker(row: Row) -> Row:
    """Without the bullet or number of a list's item or of a heading."""
    if len(row) != 2 or row[1].is_figure or row[1].left - row[0].right >= 4 * row[0].height:
        return row
    return row[1:] if ITEM_MARKER.fullmatch(row[0].text) or PREFIX.fullmatch(row[0].text) else row


def is_line_of_prose(row: Row) -> bool:
    row = without_marker(row)
    return len(row) == 1 and row[0].is_prose


def flowing_lines(rows: Sequence[Row]) -> int:
    """How many lines of prose carry on the sentence of the line above."""
    return sum(
        row[0].text[:1].islower() and is_line_of_prose(above) and is_line_of_prose(row)
        for above, row in pairwise(rows)
    )


def in_rows(phrases: Iterable[Phrase]) -> list[Row]:
    """From the top down, and each from left to right."""
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: (phrase.level, phrase.left)):
        if rows and _fits(phrase, rows[-1]):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=lambda phrase: phrase.left) for row in rows]


def _fits(phrase: Phrase, row: Row) -> bool:
    level = sum(other.level for other in row) / len(row)
    return phrase.level - level < 0.3 * (phrase.height + row[0].height) and all(
        min(phrase.right, other.right) - max(phrase.left, other.left) < phrase.height
        for other in row
    )


def level_of(row: Row) -> float:
    return sum(phrase.y for phrase in row) / len(row)


def blank_between(above: Row, below: Row) -> float:
    """The white space between two rows, in text heights."""
    bottom = max(phrase.y + phrase.height / 2 for phrase in above)
    return (min(phrase.y - phrase.height / 2 for phrase in below) - bottom) / min(
        above[0].height, below[0].height
    )

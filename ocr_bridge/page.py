"""The plain types that pass between engines, writers and formats."""

from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]
# Clockwise from the top left of the text as it reads.
Quad: TypeAlias = tuple[Point, Point, Point, Point]
# Left, top, right, bottom.
Box: TypeAlias = tuple[int, int, int, int]


def quad_of(left: float, top: float, right: float, bottom: float) -> Quad:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def box_of(quad: Quad) -> Box:
    xs, ys = zip(*quad, strict=True)
    return round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))


def turned(quad: Quad, clockwise_degrees: int, width: float, height: float) -> Quad:
    """Where a quad lies once its page, of this size, is turned by a multiple of 90 degrees."""
    quarters = clockwise_degrees // 90 % 4
    a, b, c, d = (
        ((x, y), (height - y, x), (width - x, height - y), (y, width - x))[quarters]
        for x, y in quad
    )
    return a, b, c, d


@dataclass(frozen=True, slots=True)
class Reading:
    """What a crop says. The confidence is the chance that the whole text is right."""

    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    quad: Quad
    confidence: float = 1.0
    line: int = 0

    @property
    def box(self) -> Box:
        return box_of(self.quad)


@dataclass(frozen=True, slots=True)
class Cell:
    """A place in a table. Rows and columns count from 0."""

    row: int
    column: int
    row_span: int
    column_span: int
    box: Box


@dataclass(frozen=True, slots=True)
class Table:
    """A grid on a page. Its cells, the empty ones too, cover it row by row.

    It holds no text, so that it stays right when words are corrected. `layout.blocks` fills it.
    """

    box: Box
    cells: tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Page:
    """An upright page and its words in reading order.

    `rotation` is the clockwise turn that made it upright, after EXIF and `/Rotate`. `unread` has
    the areas that look like writing and gave no words. It is empty unless there is much of that.
    """

    width: int
    height: int
    words: tuple[Word, ...] = ()
    rotation: int = 0
    number: int = 1
    tables: tuple[Table, ...] = ()
    unread: tuple[Box, ...] = ()

    @property
    def lines(self) -> list[list[Word]]:
        return [list(words) for _, words in groupby(self.words, key=lambda word: word.line)]

    @property
    def text(self) -> str:
        return "\n".join(" ".join(word.text for word in line) for line in self.lines)

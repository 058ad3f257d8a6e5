"""A page as archives describe it: regions in reading order, and lines with outlines and baselines.

PAGE and ALTO are both read into these types and written from them.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Self, TypeAlias

from ocr_bridge.formats.geometry import ACROSS, around, corners, direction, enclosing
from ocr_bridge.formats.text import clean
from ocr_bridge.page import Point, Word

Outline: TypeAlias = tuple[Point, ...]

TEXT = "Text"
# The share of a line's height that lies below its baseline.
DESCENT = 0.25


@dataclass(frozen=True, slots=True)
class Line:
    """Its `words` are a box for each word or, if it `is_whole`, one box for all of its text."""

    words: tuple[Word, ...]
    is_whole: bool = False
    id: str = ""
    type: str = ""
    polygon: Outline = ()
    baseline: Outline = ()

    def moved(self, move: Callable[[Point], Point]) -> Self:
        return replace(
            self,
            words=tuple(moved_word(word, move) for word in self.words),
            polygon=tuple(map(move, self.polygon)),
            baseline=tuple(map(move, self.baseline)),
        )

    def as_one_box(self) -> Self:
        """A line with a word missing gets no text, since part of it would pass for the whole."""
        if self.is_whole:
            return self
        texts = [clean(word.text) for word in self.words]
        quad = (
            corners(self.polygon, slope_of(self.baseline)) if self.polygon else around(self.words)
        )
        confidence = math.prod(word.confidence for word in self.words)
        box = Word(" ".join(texts) if all(texts) else "", quad, confidence)
        return replace(self, words=(box,), is_whole=True)


@dataclass(frozen=True, slots=True)
class Region:
    """`kind` is PAGE's name for what it holds, such as Text or Image. `type` is any label."""

    lines: tuple[Line, ...] = ()
    id: str = ""
    kind: str = TEXT
    type: str = ""
    polygon: Outline = ()

    def moved(self, move: Callable[[Point], Point]) -> Self:
        lines = tuple(line.moved(move) for line in self.lines)
        return replace(self, lines=lines, polygon=tuple(map(move, self.polygon)))

    def without_text(self) -> Self:
        """For storing beside labels that may change."""
        lines = (
            replace(line, words=tuple(Word("", word.quad) for word in line.words))
            for line in self.lines
        )
        return replace(self, lines=tuple(lines))

    @property
    def outline(self) -> Outline:
        """Its own polygon, or else a box around its lines."""
        points = [point for line in self.lines for point in line.polygon]
        return self.polygon or (enclosing(points, ACROSS) if points else ())


def moved_word(word: Word, move: Callable[[Point], Point]) -> Word:
    a, b, c, d = map(move, word.quad)
    return replace(word, quad=(a, b, c, d))


def lines_of(regions: Iterable[Region]) -> list[Line]:
    return [line for region in regions for line in region.lines]


def words_of(regions: Iterable[Region]) -> Iterator[Word]:
    for number, line in enumerate(lines_of(regions)):
        yield from (replace(word, line=number) for word in line.words)


def slope_of(baseline: Sequence[Point]) -> Point:
    """The direction in which a line reads. With no baseline it is level."""
    return direction(baseline[0], baseline[-1]) if baseline else ACROSS


@dataclass(frozen=True, slots=True)
class FiledLine:
    """A line as a file states it, which may leave out its words' places or its own."""

    line: Line
    text: str
    where: str
    confidence: float = 1.0


def placed(filed: Sequence[tuple[Region, Sequence[FiledLine]]]) -> tuple[list[Region], list[str]]:
    """Regions in which every line has a box, and a reason for each line that could get none.

    A line that has only a baseline is taken to be as tall as the other lines of its page.
    """
    lines = [each.line for _, of_region in filed for each in of_region]
    outlined = [corners(line.polygon, slope_of(line.baseline)) for line in lines if line.polygon]
    height = median(math.dist(quad[0], quad[3]) for quad in outlined) if outlined else 0
    regions, skipped = [], []
    for region, of_region in filed:
        kept = []
        for each in of_region:
            line = each.line
            if line.words:
                kept.append(line)
            elif outline := line.polygon or _along(line.baseline, height):
                box = Word(each.text, corners(outline, slope_of(line.baseline)), each.confidence)
                kept.append(replace(line, words=(box,), is_whole=True))
            elif each.text.strip() or line.baseline:
                skipped.append(f"{each.where}: a line has no outline, so it cannot be cut out.")
        regions.append(replace(region, lines=tuple(kept)))
    return regions, skipped


def _along(baseline: Outline, height: float) -> Outline:
    if not height or len(set(baseline)) < 2:
        return ()
    dx, dy = slope = slope_of(baseline)
    rises = (height * (1 - DESCENT), -height * DESCENT)
    return enclosing([(x + dy * up, y - dx * up) for x, y in baseline for up in rises], slope)

"""Putting a page's labelled boxes back into its regions and lines, ready to be written."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ocr_bridge import layout
from ocr_bridge.formats.geometry import ACROSS, around, enclosing
from ocr_bridge.formats.markup import writable
from ocr_bridge.formats.regions import TEXT, Line, Outline, Region
from ocr_bridge.page import Page, Point, Word, box_of

# A line is the one that was filed if its boxes end within this many pixels of where they did.
SAME_WITHIN = 2


def arranged(
    page: Page, filed: Sequence[Region] = (), whole_lines: Collection[int] = ()
) -> list[Region]:
    """The page's boxes as lines in regions. Every line has a polygon and a baseline.

    A line whose boxes are still the `filed` ones keeps its id, type, outline and place in the
    order. Any other gets an outline around its boxes, and joins the region that it lies in.
    """
    filed = filed or _paragraphs(page)
    known = {
        (r, n): _extent(line.words)
        for r, region in enumerate(filed)
        for n, line in enumerate(region.lines)
    }
    kept: list[dict[int, Line]] = [{} for _ in filed]
    new = []
    for words in _lines(page, whole_lines):
        boxes = tuple(replace(word, text=writable(word.text)) for word in words)
        is_whole, extent = words[0].line in whole_lines, _extent(words)
        if at := next((at for at in known if _is_same(known[at], extent)), None):
            del known[at]
            r, n = at
            kept[r][n] = replace(filed[r].lines[n], words=boxes, is_whole=is_whole)
        else:
            new.append(Line(boxes, is_whole))
    members = [[lines[n] for n in sorted(lines)] for lines in kept]
    outside = []
    for line in new:
        if (home := _region_of(line, filed)) is None:
            outside.append(line)
        else:
            _insert_by_height(members[home], line)
    regions = [*zip(filed, members, strict=True), (Region(), outside)]
    return [
        replace(region, lines=tuple(part for line in lines for part in _true_parts(line)))
        for region, lines in regions
        if lines or region.polygon
    ]


def _lines(page: Page, whole_lines: Collection[int]) -> Iterator[list[Word]]:
    """Two whole lines side by side may share a number, but each is still a line."""
    for words in page.lines:
        yield from ([word] for word in words) if words[0].line in whole_lines else [words]


def _paragraphs(page: Page) -> list[Region]:
    """For a page that no file has described. Their types would be guesses, so they have none."""
    return [
        Region(tuple(Line(tuple(words)) for words in block.lines)) for block in layout.blocks(page)
    ]


def _true_parts(line: Line) -> Iterator[Line]:
    """The line, split around any word that has no label.

    kraken and eScriptorium join whatever words a line has and take that for all that its image
    says, so a line is written either with all of its text or with none.
    """
    runs = [tuple(run) for _, run in groupby(line.words, key=lambda word: bool(word.text))]
    for part in [line] if len(runs) == 1 else [Line(run, type=line.type) for run in runs]:
        outline = around(part.words)
        baseline = part.baseline or (outline[3], outline[2])
        yield replace(part, polygon=part.polygon or outline, baseline=baseline)


def _region_of(line: Line, regions: Sequence[Region]) -> int | None:
    """The text region around the line's middle. eScriptorium keeps one with no outline too."""
    texts = [(at, region) for at, region in enumerate(regions) if region.kind == TEXT]
    middle = _middle(line)
    inside = (at for at, region in texts if _contains(region.polygon, middle))
    return next(inside, next((at for at, region in texts if not region.polygon), None))


def _insert_by_height(lines: list[Line], line: Line) -> None:
    height = _middle(line)[1]
    below = (at for at, other in enumerate(lines) if _middle(other)[1] > height)
    lines.insert(next(below, len(lines)), line)


def _contains(polygon: Outline, point: Point) -> bool:
    """By the even-odd rule: a ray from a point inside crosses an odd number of edges."""
    x, y = point
    edges = zip(polygon, (*polygon[1:], *polygon[:1]), strict=True)
    crossings = sum(
        (y1 > y) != (y2 > y) and x < x1 + (y - y1) * (x2 - x1) / (y2 - y1)
        for (x1, y1), (x2, y2) in edges
    )
    return crossings % 2 == 1


def _extent(words: Sequence[Word]) -> tuple[int, ...]:
    return box_of(enclosing([point for word in words for point in word.quad], ACROSS))


def _is_same(extent: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return math.dist(extent, other) <= 2 * SAME_WITHIN


def _middle(line: Line) -> Point:
    left, top, right, bottom = _extent(line.words)
    return (left + right) / 2, (top + bottom) / 2

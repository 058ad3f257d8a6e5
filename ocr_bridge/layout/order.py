"""Puts a page's rows in reading order: forms and receipts across, prose column by column."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ocr_bridge.layout.phrases import (
    Phrase,
    Row,
    blank_between,
    flowing_lines,
    in_rows,
    is_line_of_prose,
    level_of,
)
from ocr_bridge.layout.rules import Rule

LEAST_COLUMN = 4  # rows of prose
BREAK = 0.9  # text heights of white space across all columns, where the columns may begin or end


def sections(runs: Sequence[Phrase], rules: Sequence[Rule] = ()) -> list[list[Row]]:
    """Stretches of rows that are each read from the top. A rule across a gutter ends columns."""
    found, waiting = [], [in_rows(runs)]
    while waiting:
        rows = waiting.pop()
        if columns := max(_columns(rows, rules), key=lambda c: (c[1] - c[0], -c[2]), default=None):
            first, last, gutter = columns
            sides = _sides(rows[first:last], gutter)
            waiting += [rows[last:], *reversed(sides), rows[:first]]
        elif rows:
            found.append(rows)
    return found


def _columns(rows: list[Row], rules: Sequence[Rule]) -> Iterator[tuple[int, int, float]]:
    """Each stretch of rows that stands in two columns: its first row, its end and its gutter."""
    runs = [(i, run) for i, row in enumerate(rows) for run in row]
    prose = [run for _, run in runs if run.is_prose]
    if len(prose) < LEAST_COLUMN:
        return
    numbers, lefts, rights = np.array([(i, run.left, run.right) for i, run in runs]).T
    levels = list(map(level_of, rows))
    for gutter in _gutters(prose, rows):
        crossing = set(numbers[(lefts < gutter) & (gutter < rights)].astype(int).tolist())
        ruled = {bisect(levels, rule.at) for rule in rules if rule.covers(gutter)}
        cuts = sorted({0, len(rows)} | crossing | {i + 1 for i in crossing} | ruled)
        for first, last in pairwise(cuts):
            if last - first >= LEAST_COLUMN and _are_columns(*_sides(rows[first:last], gutter)):
                start, end = _without_head_and_foot(rows[first:last], gutter)
                if all(_sides(rows[first + start : first + end], gutter)):
                    yield first + start, first + end, gutter


def _gutters(prose: list[Phrase], rows: list[Row]) -> Iterator[float]:
    """Just left of where lines of prose begin, and just right of where several end."""
    height = prose[len(prose) // 2].height
    low, high = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    for side, edges in (-1, [run.left for run in prose]), (1, [run.right for run in prose]):
        edges = sorted(edges, reverse=side > 0)
        last = -np.inf
        for edge, fellow in zip(edges, edges[LEAST_COLUMN - 2 :], strict=False):
            is_shared = abs(fellow - edge) < height and abs(edge - last) > height
            if is_shared and low + 6 * height < edge < high - 6 * height:
                last = edge
                yield edge + side * 0.4 * height


def _sides(rows: list[Row], gutter: float) -> tuple[list[Row], list[Row]]:
    runs = [run for row in rows for run in row]
    left = in_rows(run for run in runs if run.right <= gutter)
    return left, in_rows(run for run in runs if run.right > gutter)


def _are_columns(left: list[Row], right: list[Row]) -> bool:
    if min(len(left), len(right)) < 3:
        return False
    runs = [[run for row in side for run in row] for side in (left, right)]
    if all(sum(r.is_prose for r in side) >= max(LEAST_COLUMN, 0.65 * len(side)) for side in runs):
        return True
    fewest, most = sorted(map(flowing_lines, (left, right)))
    if fewest >= LEAST_COLUMN - 1:
        return True
    # Prose beside a table or a chart. The cells of one table would stand on the same lines.
    return most >= 2 and _share_level(left, right) < (0.6 if most > LEAST_COLUMN else 0.4)


def _share_level(left: list[Row], right: list[Row]) -> float:
    """The share of the shorter side's rows that are level with a row of the other."""
    shorter, longer = ([level_of(row) for row in side] for side in sorted((left, right), key=len))
    distances = np.abs(np.subtract.outer(shorter, longer)).min(1)
    return float((distances < 0.15 * left[0][0].height).mean())


def _without_head_and_foot(rows: list[Row], gutter: float) -> tuple[int, int]:
    """A running head, a heading or a table may lie clear of the gutter and be in neither column."""
    breaks = [i for i in range(1, len(rows)) if blank_between(rows[i - 1], rows[i]) > BREAK]
    bands = list(pairwise([0, *breaks, len(rows)]))
    sides = [_sides(rows[first:last], gutter) for first, last in bands]
    bodies = [
        i
        for i, band in enumerate(sides)
        if any(sum(map(is_line_of_prose, side)) > 1 for side in band)
    ]
    if not bodies:  # The lines are widely spaced.
        return 0, len(rows)
    start, end = bands[bodies[0]][0], bands[bodies[-1]][1]
    left, right = _sides(rows[start:end], gutter)
    if left and right and abs(level_of(left[-1]) - level_of(right[-1])) > 4 * left[0][0].height:
        # One column is the longer, and what follows closely under it is its own.
        for (first, last), band in list(zip(bands, sides, strict=True))[bodies[-1] + 1 :]:
            if all(band) or blank_between(rows[first - 1], rows[first]) > 2.5:
                break
            end = last
    return start, end

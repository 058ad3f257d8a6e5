"""Groups runs of text into rows, and the rows into reading order."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocr_bridge.detect.lines import Line

_PROSE = 9  # text heights: a run this long may be a line of a column
_LEAST_COLUMN = 4  # rows
_GUIDES = 300  # the longest runs, which show the slope


class _Run(NamedTuple):
    """A line with the page's tilt taken out."""

    level: float
    left: float
    right: float
    height: float
    number: int


def reading_order(lines: Sequence[Line]) -> list[list[int]]:
    """Rows of indices into `lines`. Forms and receipts read across; prose reads column by column.

    Lines that run up or down the page come last, a row each.
    """
    across = [i for i, line in enumerate(lines) if line.axis[0] > 0.6]
    rows = _by_column(_rows(_levelled(lines, across))) if across else []
    others = sorted(set(range(len(lines))) - set(across), key=lambda i: lines[i].origin)
    return [[run.number for run in row] for row in rows] + [[i] for i in others]


def _levelled(lines: Sequence[Line], numbers: list[int]) -> list[_Run]:
    chosen = [lines[i] for i in numbers]
    middles = np.array([line.at(line.length / 2) for line in chosen])
    angles = np.array([math.atan2(line.axis[1], line.axis[0]) for line in chosen])
    weights = np.array([line.length for line in chosen]) ** 2
    tilt = float(np.average(angles, weights=weights))
    xs, ys = (middles @ [[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]]).T
    # In a photo the slope changes down the page, so each run is levelled by those around it.
    reach = 6 * np.median([line.height for line in chosen])
    guides = np.argsort(weights)[-_GUIDES:]
    pull = weights[guides] / (1 + ((ys[:, None] - ys[guides]) / reach) ** 4)
    slopes = pull @ (angles[guides] - tilt) / pull.sum(1)
    levels = ys - np.tan(slopes) * (xs - xs.mean())
    return [
        _Run(level, x - line.length / 2, x + line.length / 2, line.height, number)
        for level, x, line, number in zip(
            levels.tolist(), xs.tolist(), chosen, numbers, strict=True
        )
    ]


def _rows(runs: list[_Run]) -> list[list[_Run]]:
    rows: list[list[_Run]] = []
    for run in sorted(runs):
        if rows and _fits(run, rows[-1]):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _fits(run: _Run, row: list[_Run]) -> bool:
    level = sum(other.level for other in row) / len(row)
    return run.level - level < 0.3 * (run.height + row[0].height) and all(
        min(run.right, other.right) - max(run.left, other.left) < run.height for other in row
    )


def _by_column(rows: list[list[_Run]]) -> list[list[_Run]]:
    """Where rows of prose share a gutter, read all that is left of it first."""
    ordered: list[list[_Run]] = []
    while rows:
        count, gutter = _columns_from(rows)
        block, rows = rows[:count], rows[count:]
        if gutter is None:
            ordered += block
            continue
        for left in (True, False):
            side = [run for row in block for run in row if (run.right <= gutter) == left]
            ordered += _by_column(_rows(side))
    return ordered


def _columns_from(rows: list[list[_Run]]) -> tuple[int, float | None]:
    """How many of the first rows stand in columns, and their gutter; or 1 and None."""
    starts = {run.left - run.height / 2 for row in rows[:4] for run in row if _is_prose(run)}
    for gutter in sorted(starts):
        crossing = (i for i, row in enumerate(rows) if any(r.left < gutter < r.right for r in row))
        count = next(crossing, len(rows))
        runs = [run for row in rows[:count] for run in row]
        sides = [r for r in runs if r.right <= gutter], [r for r in runs if r.right > gutter]
        if all(sum(map(_is_prose, side)) >= max(_LEAST_COLUMN, 0.65 * len(side)) for side in sides):
            return count, gutter
    return 1, None


def _is_prose(run: _Run) -> bool:
    return run.right - run.left > _PROSE * run.height

"""Finds the tables that have rules between their columns."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from ocr_bridge.layout.phrases import Phrase, Row, blank_between, cell_phrases, in_rows, level_of
from ocr_bridge.layout.rules import Rules
from ocr_bridge.layout.tables.grid import Grid
from ocr_bridge.layout.tables.judging import is_ruled_table
from ocr_bridge.layout.tables.outline import WIDE_BLANK, Outline, header_start, is_tabular, lines_up


def ruled_tables(
    runs: list[Phrase], rules: Rules, on_till_roll: bool
) -> tuple[list[Grid], list[Phrase]]:
    """The tables, and the runs that are in none of them."""
    if not (rules.across and rules.down):
        return [], runs
    grids = []
    for outline in _outlines(rules, median(run.height for run in runs)):
        rows = in_rows(run for run in runs if outline.left < run.middle < outline.right)
        inside = [i for i, row in enumerate(rows) if outline.top < level_of(row) < outline.bottom]
        if len(inside) < 2:
            continue
        lines = list(map(cell_phrases, rows))
        # The rules between the columns may stop short of the header, or be drawn in it alone.
        first = header_start(lines, _outermost(lines, inside[0], -1, outline), 0, outline, rules)
        end = _outermost(lines, inside[-1], 1, outline) + 1
        grid = Grid(lines[first:end], outline.joined(Outline.around(lines[first:end])), rules)
        if is_ruled_table(grid) and (not on_till_roll or grid.is_fully_ruled):
            grids.append(grid)
            taken = {run for row in rows[first:end] for run in row}
            runs = [run for run in runs if run not in taken]
    return grids, runs


def _outlines(rules: Rules, text_height: float) -> Iterator[Outline]:
    """Each is as wide as a set of rules that touch, and as high as those that part its columns."""
    y, left, right = np.array(rules.across).T[:, :, None]
    x, top, bottom = np.array(rules.down).T
    near = 0.4 * text_height
    touching = (left - near < x) & (x < right + near) & (top - near < y) & (y < bottom + near)
    touching &= (touching.sum(0) > 1) | (bottom - top > 3 * text_height)
    for across, down in _connected(touching):
        start, end = float(left[across].min()), float(right[across].max())
        inner = down & (x > start + text_height) & (x < end - text_height)
        if inner.any():
            yield Outline(start, float(top[inner].min()), end, float(bottom[inner].max()))


def _connected(touching: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The connected components of a bipartite graph, as masks of the matrix's rows and columns."""
    waiting = touching.any(1)
    while waiting.any():
        rows, count = np.arange(len(touching)) == waiting.argmax(), 0
        while rows.sum() > count:
            count, columns = rows.sum(), touching[rows].any(0)
            rows = touching[:, columns].any(1)
        waiting &= ~rows
        yield rows, columns


def _outermost(lines: list[Row], index: int, step: int, outline: Outline) -> int:
    """The last line of cells that follows on from this one, going up or down by `step`."""
    while 0 <= index + step < len(lines):
        known, line = lines[index], lines[index + step]
        blank = blank_between(*(known, line)[::step])
        overhang = max(outline.left - line[0].left, line[-1].right - outline.right)
        is_near = blank < WIDE_BLANK or (blank < 1.5 and lines_up(line, known))
        has_cells = is_tabular(line) and (len(line) > 2 or len(known) == 2)
        if overhang >= line[0].height or not (is_near and has_cells):
            break
        index += step
    return index

"""Tells a table from what only looks like one: a chart, a form, a list, a table of contents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from ocr_bridge.layout.phrases import Phrase, Row, flowing_lines, in_rows
from ocr_bridge.layout.tables.grid import Grid, GridCell

LONGEST_CELL = 150  # words
TILL_ROLL = 34  # The widest text on one, in text heights.


def is_till_roll(rows: Sequence[Row]) -> bool:
    """Narrow, and without sentences that run on. Its columns are read across as plain lines."""
    width = np.quantile([row[-1].right - row[0].left for row in rows], 0.85)
    is_narrow = width < TILL_ROLL * median(run.height for row in rows for run in row)
    return bool(is_narrow) and flowing_lines(rows) < max(2, len(rows) / 8)


def is_whole_page(grid: Grid, line_count: int, page_line_count: int) -> bool:
    """A picture of nothing but a table is as narrow as a receipt, and more regular."""
    is_regular = _share_filled(grid) > 0.8 and all(
        len(c.columns) == 1 for c in grid.cells if c.rows.start
    )
    return is_regular and line_count >= max(page_line_count - 3, 0.7 * page_line_count)


def is_ruled_table(grid: Grid) -> bool:
    filled = _filled(grid)
    longest = max(sum(len(phrase.words) for phrase in cell.phrases) for cell in filled)
    return (
        len(_full_rows(filled)) >= max(2, 0.4 * len({cell.rows.start for cell in filled}))
        and _share_filled(grid) > 0.3
        and longest < LONGEST_CELL
        and (grid.has_walls or _share_filled(grid) > 0.6)
        and not (_is_chart(grid) or _is_form(grid))
    )


def is_aligned_table(grid: Grid, rule_count: int) -> bool:
    """`rule_count` is that of the rules across the whole table. Without any, it must be plainer."""
    filled, columns = _filled(grid), len(grid.xs) - 1
    rows, is_ruled = _full_rows(filled), rule_count > 1
    if len(rows) < 3 - (is_ruled and columns > 2) or _share_filled(grid) < 0.42 or _is_chart(grid):
        return False
    if _is_form(grid) or _is_contents(grid):
        return False
    figures = Counter(
        cell.columns.start for cell in filled if cell.columns.start and _is_figure(cell)
    )
    has_figures = max(figures.values(), default=0) >= max(2, 0.6 * (len(rows) - 1))
    if is_ruled:
        return True
    return (has_figures or columns > 2) and len(rows) >= 3 + (columns == 2) + (not has_figures)


def _filled(grid: Grid) -> list[GridCell]:
    return [cell for cell in grid.cells if cell.phrases]


def _full_rows(filled: list[GridCell]) -> list[int]:
    """Those with more than one entry."""
    entries = Counter(row for cell in filled for row in cell.rows)
    return [row for row, count in entries.items() if count > 1]


def _share_filled(grid: Grid) -> float:
    return len(_filled(grid)) / ((len(grid.xs) - 1) * (len(grid.ys) - 1))


def _is_figure(cell: GridCell) -> bool:
    return len(cell.phrases) == 1 and cell.phrases[0].is_figure


def _numbers(phrases: Iterable[Phrase]) -> list[float]:
    texts = (phrase.text.strip("%$").replace(",", "") for phrase in phrases)
    return [float(text) for text in texts if text.isascii() and text.replace(".", "", 1).isdigit()]


def _column(grid: Grid, column: int) -> list[Phrase]:
    phrases = (p for cell in grid.cells if cell.columns.start == column for p in cell.phrases)
    return sorted(phrases, key=lambda phrase: phrase.y)


def _is_form(grid: Grid) -> bool:
    """Its labels end in colons, and its lines are each divided in their own way."""
    filled = _filled(grid)
    rows = _full_rows(filled)
    labels = sum(
        any(p.text.endswith(":") or p.text[0] == ":" for p in c.phrases)
        for c in filled
        if c.rows.start in rows
    )
    spanning = sum(len(cell.columns) > 1 for cell in filled if cell.rows.start in rows[1:])
    return labels > 0.4 * len(rows) or spanning > 0.2 * len(filled)


def _is_chart(grid: Grid) -> bool:
    """The labels on an axis fall in equal steps, and stand on the grid lines or beside little."""
    labels, lines = _column(grid, 0), in_rows(p for cell in grid.cells for p in cell.phrases)
    numbers = _numbers(labels)
    steps = Counter(round(a - b, 6) for a, b in pairwise(numbers))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    on_lines = sum(any(abs(p.y - y) < p.height / 4 for y in grid.ys) for p in labels)
    is_sparse = len(grid.xs) <= 3 or sum(map(len, lines)) < 0.7 * len(lines) * (len(grid.xs) - 1)
    is_scattered = is_sparse and all(p.is_figure for line in lines for p in line)
    is_axis = step > 0 and count >= max(2, len(numbers) / 3) and is_sparse
    return is_axis or is_scattered or on_lines > len(labels) / 2


def _is_contents(grid: Grid) -> bool:
    """Titles, each with a page number that is no lower than the last."""
    pages = _numbers(_column(grid, len(grid.xs) - 2))
    is_rising = sum(a > b for a, b in pairwise(pages)) <= len(pages) / 8 and all(
        page.is_integer() and page < 1500 for page in pages
    )
    is_titled = len(grid.xs) == 3 or (len(grid.xs) == 4 and not _numbers(_column(grid, 1)))
    return is_titled and is_rising and len(pages) >= max(3, 0.9 * len(_full_rows(_filled(grid))))

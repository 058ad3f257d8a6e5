"""Tells a table from what only looks like one: a chart, a form, a list, a table of contents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from ocr_bridge.layout.phrases import Phrase, Row, flowing_lines, in_rows
from ocr_bridge.layout.rules import Rules
from ocr_bridge.layout.tables.grid import Grid, GridCell

LONGEST_CELL = 150  # words
# In text heights: the widest text on a till roll, and the narrowest on a page of prose.
TILL_ROLL, NARROWEST_PROSE = 34, 20


def is_till_roll(rows: Sequence[Row]) -> bool:
    """Narrow, and without sentences that run on. Its columns are read across as plain lines."""
    width = np.quantile([row[-1].right - row[0].left for row in rows], 0.85)
    width /= median(run.height for row in rows for run in row)
    has_prose = width > NARROWEST_PROSE and flowing_lines(rows) >= max(2, len(rows) / 8)
    return bool(width < TILL_ROLL and not has_prose)


def is_whole_page(grid: Grid, line_count: int, page_line_count: int) -> bool:
    """A picture of nothing but a table is as narrow as a receipt, and more regular."""
    body_has_spans = any(len(cell.columns) > 1 for cell in grid.cells if cell.rows.start)
    is_regular = (
        _share_filled(grid) > 0.8 and not body_has_spans and len(grid.ys) > 0.8 * line_count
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


def is_aligned_table(grid: Grid, rules: Rules) -> bool:
    """Without rules above and below it, a table must be longer or have figures."""
    filled, columns = _filled(grid), len(grid.xs) - 1
    rows = len(_full_rows(filled))
    if rows < 2 or _share_filled(grid) < 0.42 or _is_chart(grid) or _is_form(grid):
        return False
    outline, margin = grid.outline, 1.5 * grid.text_height
    if outline.rules_across(rules, outline.top - margin, outline.bottom + margin) > 1:
        return rows > 2 or columns > 2
    figures = Counter(cell.columns.start for cell in filled if _is_figure(cell))
    has_figures = any(n >= max(2, 0.6 * (rows - 1)) for column, n in figures.items() if column)
    if columns == 2:
        return has_figures and rows >= 4 and not _is_contents(grid)
    return rows >= (3 if has_figures else 4) and not _is_contents(grid)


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
    texts = [" ".join(p.text for p in cell.phrases) for cell in filled if cell.rows.start in rows]
    labels = sum(text[0] == ":" or (text[-1] == ":" and text.count(" ") < 6) for text in texts)
    spanning = sum(len(cell.columns) > 1 for cell in filled if cell.rows.start in rows[1:])
    return labels > 0.4 * len(rows) or spanning > 0.2 * len(filled)


def _is_chart(grid: Grid) -> bool:
    """Its labels stand on the grid lines, or along an axis with little else beside them."""
    labels, columns = _column(grid, 0), len(grid.xs) - 1
    on_lines = sum(any(abs(p.y - y) < p.height / 4 for y in grid.ys) for p in labels)
    if on_lines > len(labels) / 2:
        return True
    phrases = [phrase for cell in grid.cells for phrase in cell.phrases]
    if len(phrases) < 0.7 * len(in_rows(phrases)) * columns:
        return _is_axis(labels) or all(phrase.is_figure for phrase in phrases)
    return columns == 2 and _is_axis(labels) and _is_axis(_column(grid, 1))


def _is_axis(labels: list[Phrase]) -> bool:
    """Numbers that fall in equal steps."""
    numbers = _numbers(labels)
    steps = Counter(round(a - b, 6) for a, b in pairwise(numbers) if a > b)
    return max(steps.values(), default=0) >= max(2, len(numbers) / 3)


def _is_contents(grid: Grid) -> bool:
    """Titles, each with a page number that is no lower than the last."""
    pages = _numbers(_column(grid, len(grid.xs) - 2))
    are_pages = all(page.is_integer() and page < 1500 for page in pages)
    is_rising = are_pages and sum(a > b for a, b in pairwise(pages)) <= len(pages) / 8
    is_titled = len(grid.xs) == 3 or (len(grid.xs) == 4 and not _numbers(_column(grid, 1)))
    return is_titled and is_rising and len(pages) >= max(3, 0.9 * len(_full_rows(_filled(grid))))

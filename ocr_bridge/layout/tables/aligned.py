"""Finds the tables whose columns are parted by white space alone."""

from collections.abc import Iterator
from itertools import pairwise

from ocr_bridge.layout.phrases import Row, blank_between, cell_phrases, level_of
from ocr_bridge.layout.rules import Rules
from ocr_bridge.layout.tables.grid import Grid
from ocr_bridge.layout.tables.judging import is_aligned_table, is_whole_page
from ocr_bridge.layout.tables.outline import (
    MOST_LONE_LINES,
    WIDE_BLANK,
    Outline,
    header_start,
    is_caption,
    is_mostly_figures,
    is_tabular,
    lines_up,
)

WIDEST_BLANK = 2.6  # text heights of white space between two rows


def aligned_tables(rows: list[Row], rules: Rules, on_till_roll: bool) -> Iterator[Row | Grid]:
    """The rows, with a table in the place of those whose text lines up in columns."""
    # A row that holds a ruled table becomes an empty line, which no other table runs over.
    lines = [cell_phrases(row) if all(run.words for run in row) else [] for row in rows]
    done = start = 0
    while start < len(lines):
        end = _end_of_cells(lines, start) if is_tabular(lines[start]) else start + 1
        if end > start + 1:
            outline = Outline.around(lines[start:end])
            first = header_start(lines, start, done, outline, rules)
            last = _end_of_last_row(lines, end, outline, rules)
            grid = Grid(lines[first:last], Outline.around(lines[first:last]), Rules(rules.across))
            may_be_table = not on_till_roll or is_whole_page(grid, last - first, len(rows))
            if may_be_table and is_aligned_table(grid, rules):
                yield from rows[done:first]
                yield grid
                done = end = last
        start = end
    yield from rows[done:]


def _end_of_cells(lines: list[Row], start: int) -> int:
    """Just past the last tabular line that follows on from this one."""
    end, outline = start + 1, Outline.around([lines[start]])
    for i, line in enumerate(lines[end:], end):
        if not line or i - end > MOST_LONE_LINES or is_caption(line):
            break
        if blank_between(lines[i - 1], line) > WIDEST_BLANK:
            break
        if is_tabular(line):
            if _begins_another(line, lines[start:end], lines[end - 1 : i + 1]):
                break
            end, outline = i + 1, outline.joined(Outline.around([line]))
        elif _runs_across(line, lines[end - 1]) and _is_as_wide(line, outline):
            break
    return end


def _begins_another(line: Row, table: list[Row], between: list[Row]) -> bool:
    """Whether a line is set off from the table, and has other columns than its last lines."""
    if len(table) < 3 or all(blank_between(*pair) <= WIDE_BLANK for pair in pairwise(between)):
        return False
    # The first figures need not stand squarely under the header.
    return not any(
        lines_up(line, other) or (len(line) >= len(other) and is_mostly_figures(line))
        for other in filter(is_tabular, table[-4:])
    )


def _runs_across(line: Row, cells: Row) -> bool:
    """Whether the text of a line goes over a gap between these cells."""
    return any(line[0].left < a.right and b.left < line[-1].right for a, b in pairwise(cells))


def _is_as_wide(line: Row, outline: Outline) -> bool:
    """As prose is, and a heading within the table is not."""
    starts_at_left = line[0].left < outline.left + outline.width / 8
    return starts_at_left and line[-1].right - line[0].left > 0.6 * outline.width


def _end_of_last_row(lines: list[Row], end: int, outline: Outline, rules: Rules) -> int:
    """Go down from the last line of cells, over the rest of any cell that wraps."""
    cells = lines[end - 1]
    while end < len(lines) and (line := lines[end]):
        y, blank = level_of(line), blank_between(lines[end - 1], line)
        is_ruled_off = outline.rules_across(rules, level_of(lines[end - 1]), y)
        if is_ruled_off or is_caption(line) or _runs_across(line, cells):
            break
        if outline.rules_across(rules, y, y + 4 * line[0].height):  # It is above the bottom rule.
            carries_on = blank <= 1.2
        else:
            carries_on = blank <= 0.3 and (
                line[0].text[0].islower() or line[0].left > cells[0].right
            )
        if not carries_on:
            break
        end += 1
    return end

"""Which parts of a page are tables."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from ocr_bridge.layout.phrases import (
    Phrase,
    Row,
    blank_between,
    cell_phrases,
    in_rows,
    level_of,
    without_marker,
)
from ocr_bridge.layout.rules import Rule, Rules
from ocr_bridge.layout.tables.grid import Grid, Outline
from ocr_bridge.layout.tables.judging import is_aligned_table, is_ruled_table, is_whole_page

CAPTION = re.compile(
    r"(tab(le|leau|elle|el|la|ela|ella|ulka|\.)|exhibit|fig(ure|ura|\.)|chart|таблица)\s*\S{0,3}\d"
    r"|(sources?|notes?|quelle|fuente|fonte)\s?[:.]",
    re.IGNORECASE,
)
# In text heights: the widest white space between two rows, and that after which a row
# must show that it belongs to the same table.
WIDEST_BLANK, WIDE_BLANK = 2.6, 0.9
MOST_LONE_LINES = 6  # Lines in a row that have text in one column only.


def ruled_tables(
    runs: list[Phrase], rules: Rules, on_till_roll: bool
) -> tuple[list[Grid], list[Phrase]]:
    """The tables that have rules between their columns, and the runs that are in none of them."""
    grids = []
    for outline in _ruled_outlines(rules, median(run.height for run in runs)) if rules.down else ():
        rows = in_rows(run for run in runs if outline.left < run.middle < outline.right)
        inside = [i for i, row in enumerate(rows) if outline.top < level_of(row) < outline.bottom]
        if len(inside) < 2:
            continue
        lines = list(map(cell_phrases, rows))
        first, last = _grown_over_cells(lines, inside[0], inside[-1] + 1, outline, rules)
        text = Outline.around(lines[first:last])
        outline = Outline(
            min(outline.left, text.left),
            min(outline.top, text.top),
            max(outline.right, text.right),
            max(outline.bottom, text.bottom),
        )
        grid = Grid(lines[first:last], outline, rules)
        if is_ruled_table(grid) and (not on_till_roll or grid.is_fully_ruled):
            grids.append(grid)
            taken = {run for row in rows[first:last] for run in row}
            runs = [run for run in runs if run not in taken]
    return grids, runs


def _ruled_outlines(rules: Rules, height: float) -> Iterator[Outline]:
    """As wide as a set of rules that touch, and as high as those that part its columns."""
    if not rules.across:
        return
    (y, left, right), (x, top, bottom) = (
        np.array(rules.across).T[:, :, None],
        np.array(rules.down).T,
    )
    near = 0.4 * height
    touching = (left - near < x) & (x < right + near) & (top - near < y) & (y < bottom + near)
    touching &= (touching.sum(0) > 1) | (bottom - top > 3 * height)
    waiting = touching.any(1)
    while waiting.any():
        across = np.arange(len(waiting)) == waiting.argmax()
        while (grown := touching[:, down := touching[across].any(0)].any(1)).sum() > across.sum():
            across = grown
        waiting &= ~across
        start, end = float(left[across].min()), float(right[across].max())
        inner = down & (x > start + height) & (x < end - height)
        if inner.any():
            yield Outline(start, float(top[inner].min()), end, float(bottom[inner].max()))


def _grown_over_cells(
    lines: list[Row], first: int, last: int, outline: Outline, rules: Rules
) -> tuple[int, int]:
    """The rules between the columns may stop short of the header, or be drawn in it alone."""

    def is_cells(line: Row, neighbour: Row, blank: float) -> bool:
        inside = (
            line[0].left > outline.left - line[0].height
            and line[-1].right < outline.right + line[0].height
        )
        is_near = blank < WIDE_BLANK or (blank < 1.5 and _lines_up(line, neighbour))
        return inside and is_near and _is_tabular(line) and (len(line) > 2 or len(neighbour) == 2)

    while last < len(lines) and is_cells(
        lines[last], lines[last - 1], blank_between(*lines[last - 1 : last + 1])
    ):
        last += 1
    while first and is_cells(
        lines[first - 1], lines[first], blank_between(*lines[first - 1 : first + 1])
    ):
        first -= 1
    return _with_header(lines, first, 0, outline, rules), last


def aligned_tables(rows: list[Row], rules: Rules, on_till_roll: bool) -> Iterator[Row | Grid]:
    """The rows, with a table in the place of those whose text lines up in columns."""
    lines = [cell_phrases(row) if all(run.words for run in row) else [] for row in rows]
    done = start = 0
    while start < len(lines):
        if not _is_tabular(lines[start]):
            start += 1
            continue
        end = _end_of_cells(lines, start)
        if sum(map(_is_tabular, lines[start:end])) > 1:
            outline = Outline.around(lines[start:end])
            first = _with_header(lines, start, done, outline, rules)
            last = _with_last_lines(lines, end, outline, rules)
            outline = Outline.around(lines[first:last])
            grid = Grid(lines[first:last], outline, Rules(rules.across))
            margin = 1.5 * grid.text_height
            wide = _wide_rules(rules, outline, outline.top - margin, outline.bottom + margin)
            if is_aligned_table(grid, len(wide)) and (
                not on_till_roll or is_whole_page(grid, last - first, len(rows))
            ):
                yield from rows[done:first]
                yield grid
                done = end = last
        start = end
    yield from rows[done:]


def _is_tabular(line: Row) -> bool:
    """Not prose with stretched spaces, not the item of a list, and not a caption."""
    if len(without_marker(line)) < 2 or _is_caption(line):
        return False
    widest = max((b.left - a.right) / a.height for a, b in pairwise(line))
    return widest > 1.3 or 2 * sum(phrase.is_figure for phrase in line) >= len(line) > 2


def _is_caption(line: Row) -> bool:
    return bool(CAPTION.match(" ".join(phrase.text for phrase in line[:2])))


def _end_of_cells(lines: list[Row], start: int) -> int:
    """Just past the last tabular line that follows on from this one."""
    end, (left, right) = start + 1, (lines[start][0].left, lines[start][-1].right)
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if (
            not line
            or i - end > MOST_LONE_LINES
            or _is_caption(line)
            or blank_between(lines[i - 1], line) > WIDEST_BLANK
        ):
            break
        if _is_tabular(line):
            is_set_off = any(
                blank_between(*pair) > WIDE_BLANK for pair in pairwise(lines[end - 1 : i + 1])
            )
            recent = [other for other in lines[max(start, end - 4) : end] if _is_tabular(other)]
            if (
                is_set_off
                and end - start > 2
                and not any(_lines_up(line, other) or _fills_in(line, other) for other in recent)
            ):
                break
            end, left, right = i + 1, min(left, line[0].left), max(right, line[-1].right)
        elif (
            _runs_across(line, lines[end - 1])
            and line[-1].right - line[0].left > 0.6 * (right - left)
            and line[0].left < left + (right - left) / 8
        ):
            break
    return end


def _lines_up(line: Row, other: Row) -> bool:
    """Whether each phrase of a line stands under or over a different phrase of the other."""
    matches = [
        [p for p in other if p.left < phrase.right and phrase.left < p.right] for phrase in line
    ]
    single = {found[0] for found in matches if len(found) == 1}
    if 2 * len(line) < len(other) and not any(phrase.is_figure for phrase in line):
        return False
    return len(single) > 0.7 * len(line) and all(len(found) < 2 for found in matches)


def _fills_in(line: Row, heading: Row) -> bool:
    """Whether a line could be the first under a header, which need not stand squarely over it."""
    return len(line) >= len(heading) and 2 * sum(phrase.is_figure for phrase in line) >= len(line)


def _runs_across(line: Row, cells: Row) -> bool:
    """Whether the text of a line goes over a gap between these cells."""
    return any(line[0].left < a.right and b.left < line[-1].right for a, b in pairwise(cells))


def _wide_rules(rules: Rules, outline: Outline, top: float, bottom: float) -> list[Rule]:
    """Those between two heights that go from one side of the outline to the other."""
    slack = 0.1 * (outline.right - outline.left)
    return [
        r
        for r in rules.across
        if top < r.at < bottom and r.start < outline.left + slack and r.end > outline.right - slack
    ]


def _with_header(lines: list[Row], first: int, limit: int, outline: Outline, rules: Rules) -> int:
    """Where the table begins, with the headings that stand over only some of its columns."""
    stub_end = min(
        (line[0].right for line in lines[first : first + 4] if line), default=outline.left
    )
    for _ in range(MOST_LONE_LINES):
        if first == limit or not (line := lines[first - 1]) or _is_caption(line):
            break
        y, height = level_of(line), line[0].height
        is_ruled_off = _wide_rules(rules, outline, y, level_of(lines[first]))
        is_boxed_in = _wide_rules(rules, outline, y - 3 * height, y)
        is_short = line[-1].right - line[0].left < 0.5 * (outline.right - outline.left)
        is_over_columns = line[0].left > stub_end or (is_boxed_in and len(line) > 1)
        fits = (is_boxed_in and (is_over_columns or not is_ruled_off)) or (
            is_over_columns and is_short and not is_ruled_off
        )
        if not fits or blank_between(line, lines[first]) > 1.2:
            break
        first -= 1
    return first


def _with_last_lines(lines: list[Row], end: int, outline: Outline, rules: Rules) -> int:
    """Where the table ends, with the rest of any cell in its last row."""
    cells = lines[end - 1]
    while (
        end < len(lines)
        and (line := lines[end])
        and not _is_caption(line)
        and not _runs_across(line, cells)
    ):
        y, height = level_of(line), line[0].height
        if _wide_rules(rules, outline, level_of(lines[end - 1]), y):
            break
        is_boxed_in = _wide_rules(rules, outline, y, y + 4 * height)
        carries_on = line[0].text[0].islower() or line[0].left > cells[0].right
        if blank_between(lines[end - 1], line) > (1.2 if is_boxed_in else 0.3) or not (
            is_boxed_in or carries_on
        ):
            break
        end += 1
    return end

"""A table's cells, from the text and the rules within its outline."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from ocr_bridge.layout.phrases import Frame, Phrase, Row, are_two_figures, in_rows
from ocr_bridge.layout.rules import Rule, Rules
from ocr_bridge.layout.tables.columns import column_edges
from ocr_bridge.layout.tables.outline import Outline
from ocr_bridge.layout.tables.rows import HEADER_SPACED, RowFinder
from ocr_bridge.page import Box, Cell, Table, box_of, quad_of


@dataclass(slots=True)
class GridCell:
    rows: range
    columns: range
    phrases: list[Phrase] = field(default_factory=list)


class Grid:
    """`xs` and `ys` are the boundaries of its columns and rows, its own sides among them.

    A wall is a rule that runs down most of the table. Where one is missing, a cell spans columns.
    """

    def __init__(self, lines: Sequence[Row], outline: Outline, rules: Rules) -> None:
        left, top, right, bottom = self.outline = outline
        self.text_height = height = median(phrase.height for line in lines for phrase in line)
        inner = (rule for rule in rules.down if left + height < rule.at < right - height)
        self._down = [r for r in inner if r.start < bottom and r.end > max(top, r.start + height)]
        self.xs = [left, *column_edges(lines, self._down, height), right]
        lines = [[part for phrase in line for part in self._cut_at_edges(phrase)] for line in lines]
        middles = [(a + b) / 2 for a, b in pairwise(self.xs)]
        self._across = [
            Rule(r.at, max(r.start, left), min(r.end, right))
            for r in rules.across
            if top + 0.7 * height < r.at < bottom - 0.7 * height and any(map(r.covers, middles))
        ]
        self.has_walls = any(map(self._is_wall, self.xs[1:-1]))
        finder = RowFinder(lines, self.xs, self._across)
        self.ys = [top, *finder.edges(self.has_walls), bottom]
        self._header_end = finder.header_end
        by_row: list[list[Phrase]] = [[] for _ in self.ys[1:]]
        for phrase in (phrase for line in lines for phrase in line):
            by_row[bisect(self.ys, phrase.y, 1, len(self.ys) - 1) - 1].append(phrase)
        self.cells = self._joined_downward([self._cells_in(*row) for row in enumerate(by_row)])

    @property
    def is_fully_ruled(self) -> bool:
        last_column = sum(self.xs[-2:]) / 2
        rows_ruled = (self._rule_under(row, last_column) for row in range(len(self.ys) - 2))
        return len(self.ys) > 3 and all(map(self._is_wall, self.xs[1:-1])) and all(rows_ruled)

    def stand_in(self) -> Phrase:
        left, top, right, _ = self.outline
        return Phrase((), left, right, top, self.text_height, top)

    def lines(self) -> Iterator[Row]:
        """Across each row, or cell by cell where several of its cells take more than a line."""
        for _, cells in groupby(self.cells, key=lambda cell: cell.rows.start):
            each = [in_rows(cell.phrases) for cell in cells]
            if sum(len(lines) > 1 for lines in each) > 1:
                yield from (line for lines in each for line in lines)
            else:
                yield from in_rows(phrase for lines in each for line in lines for phrase in line)

    def table(self, frame: Frame) -> Table:
        cells = tuple(
            Cell(c.rows.start, c.columns.start, len(c.rows), len(c.columns), self._box(c, frame))
            for c in self.cells
        )
        a, b, c, d = (frame.on_page(*corner) for corner in quad_of(*self.outline))
        return Table(box_of((a, b, c, d)), cells)

    def _box(self, cell: GridCell, frame: Frame) -> Box:
        """On a tilted page the box keeps the cell's size, so that it overlaps no neighbour."""
        left, right = self.xs[cell.columns.start], self.xs[cell.columns.stop]
        top, bottom = self.ys[cell.rows.start], self.ys[cell.rows.stop]
        x, y = frame.on_page((left + right) / 2, (top + bottom) / 2)
        across, down = (right - left) / 2, (bottom - top) / 2
        return box_of(quad_of(x - across, y - down, x + across, y + down))

    def _column(self, x: float) -> int:
        return bisect(self.xs, x, 1, len(self.xs) - 1) - 1

    def _is_ruled_down(self, x: float, y: float) -> bool:
        return any(abs(r.at - x) < self.text_height and r.covers(y) for r in self._down)

    def _rule_under(self, row: int, x: float) -> Rule | None:
        near = (r for r in self._across if abs(r.at - self.ys[row + 1]) <= 0.7 * self.text_height)
        return next((rule for rule in near if rule.covers(x)), None)

    def _cut_at_edges(self, phrase: Phrase) -> Iterator[Phrase]:
        """The text of two cells can stand as close as the words of one."""
        if self._column(phrase.left) == self._column(phrase.right):
            yield phrase
            return
        part = [phrase.words[0]]
        for before, word in pairwise(phrase.words):
            first, second = (self._column((w.left + w.right) / 2) for w in (before, word))
            edge, gap = self.xs[second], (word.left - before.right) / word.height
            at_gap = before.right - word.height < edge < word.left + word.height
            are_figures = are_two_figures(before.word.text, word.word.text)
            is_break = gap > 0.35 or are_figures or self._is_ruled_down(edge, word.y)
            if first < second and at_gap and is_break:
                yield Phrase.of(part)
                part = []
            part.append(word)
        yield Phrase.of(part)

    def _cells_in(self, row: int, phrases: list[Phrase]) -> list[GridCell]:
        """The cells of one row, before any is joined to that below."""
        filled: list[GridCell] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.left):
            inset = min(phrase.height / 2, (phrase.right - phrase.left) / 2)
            first, last = self._column(phrase.left + inset), self._column(phrase.right - inset)
            if filled and first < filled[-1].columns.stop:
                earlier = filled[-1].columns
                filled[-1].columns = range(min(earlier.start, first), max(earlier.stop, last + 1))
                filled[-1].phrases.append(phrase)
            else:
                filled.append(GridCell(range(row, row + 1), range(first, last + 1), [phrase]))
        for i, cell in enumerate(filled):
            start = filled[i - 1].columns.stop if i else 0
            stop = filled[i + 1].columns.start if i + 1 < len(filled) else len(self.xs) - 1
            cell.columns = self._widened(cell, range(start, stop))
        covered = {column for cell in filled for column in cell.columns}
        empty = (
            GridCell(range(row, row + 1), range(c, c + 1))
            for c in range(len(self.xs) - 1)
            if c not in covered
        )
        return sorted([*filled, *empty], key=lambda cell: cell.columns.start)

    def _widened(self, cell: GridCell, free: range) -> range:
        """The columns that a cell spans: as far as its rules go, or its underline in a header."""
        if len(free) == len(cell.columns):
            return cell.columns
        row, start, stop = cell.rows.start, cell.columns.start, cell.columns.stop
        y = (self.ys[row] + self.ys[row + 1]) / 2
        while start > 0 and not self._is_ruled_down(self.xs[start], y):
            start -= 1
        while stop < len(self.xs) - 1 and not self._is_ruled_down(self.xs[stop], y):
            stop += 1
        is_alone = free.start <= start and stop <= free.stop
        if self._down and is_alone and all(map(self._is_wall, self.xs[start + 1 : stop])):
            return range(start, stop)
        rule = self._rule_under(row, cell.phrases[0].middle)
        if rule and self.ys[row + 1] < self._header_end - 1:
            under = [
                c for c in free if c in cell.columns or rule.covers(sum(self.xs[c : c + 2]) / 2)
            ]
            return range(under[0], under[-1] + 1)
        return cell.columns

    def _is_wall(self, x: float) -> bool:
        """Whether a rule runs down most of the table here, so that a break in it is a span."""
        length = sum(r.end - r.start for r in self._down if abs(r.at - x) < self.text_height)
        return length > 0.45 * (self.outline.bottom - self.outline.top)

    def _joined_downward(self, rows: list[list[GridCell]]) -> list[GridCell]:
        cells = list(rows[0])
        above = {cell.columns: cell for cell in rows[0]}
        for row in rows[1:]:
            reaching = {}
            for cell in row:
                upper = above.get(cell.columns)
                if upper and self._is_one_cell(upper, cell):
                    upper.rows = range(upper.rows.start, cell.rows.stop)
                    upper.phrases += cell.phrases
                    reaching[cell.columns] = upper
                else:
                    cells.append(cell)
                    reaching[cell.columns] = cell
            above = reaching
        return cells

    def _is_one_cell(self, upper: GridCell, lower: GridCell) -> bool:
        row = lower.rows.start - 1
        x = (self.xs[lower.columns.start] + self.xs[lower.columns.stop]) / 2
        if self._rule_under(row, x):
            return False
        both = bool(upper.phrases and lower.phrases)
        if both and upper.phrases[-1].is_figure and lower.phrases[0].is_figure:
            return False
        pitch = min(p.y for p in lower.phrases) - max(p.y for p in upper.phrases) if both else 0
        is_ruled_elsewhere = any(abs(rule.at - self.ys[row + 1]) < 1 for rule in self._across)
        if is_ruled_elsewhere and self.has_walls:
            return pitch < 2 * self.text_height
        return self.ys[row + 1] < self._header_end - 1 and pitch <= HEADER_SPACED * self.text_height

"""Where one row of a table ends and the next begins, given that a cell may take several lines."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from ocr_bridge.layout.phrases import Phrase, Row, in_rows, level_of
from ocr_bridge.layout.rules import Rule

# In text heights, from the middle of a line to that of the next: nearer lines overlap, and lines
# that are further apart are in different cells, in the body and in the header.
OVERLAPPING, SINGLE_SPACED, HEADER_SPACED = 0.75, 1.36, 1.6
DEEPEST_HEADER = 8  # lines

# A line's phrases, by the column in which each begins.
Entries: TypeAlias = dict[int, Phrase]


class RowFinder:
    """`columns` holds every boundary, from the table's left side to its right."""

    def __init__(
        self, lines: Sequence[Row], columns: Sequence[float], rules: Sequence[Rule]
    ) -> None:
        self._lines, self._columns = lines, columns
        phrases = [phrase for line in lines for phrase in line]
        self._height = sorted(phrase.height for phrase in phrases)[len(phrases) // 2]
        self._rules = rules
        self._ruled: list[float] = []
        for rule in sorted(rules):
            if not self._ruled or rule.at - self._ruled[-1] > 0.7 * self._height:
                self._ruled.append(rule.at)
        bands: list[list[Phrase]] = [[] for _ in range(len(self._ruled) + 1)]
        for phrase in phrases:
            bands[bisect(self._ruled, phrase.y)].append(phrase)
        self._bands = [in_rows(band) for band in bands if band]
        self.header_end = self._header_end()

    def edges(self, has_walls: bool) -> list[float]:
        """`has_walls` says whether rules run down between the columns."""
        edges = list(self._ruled)
        body = [[n for n in band if level_of(n) > self.header_end] for band in self._bands]
        body = [band for band in body if band]
        longest, total = max(map(len, body), default=0), sum(map(len, body))
        is_ruled = len(body) > 1 and longest <= max(3, (0.85 if has_walls else 0.7) * total)
        for band in self._bands:
            header = [line for line in band if level_of(line) < self.header_end]
            rest = band[len(header) :]
            edges += [
                _between(a, b)
                for a, b in pairwise(header)
                if self._ends_header_row(a, b, has_walls)
            ]
            if header and rest:
                edges.append(self.header_end)
            if rest and (not is_ruled or self._holds_several_rows(rest)):
                edges += self._edges_among(rest)
        return sorted(edges)

    def _entries(self, line: Row) -> Entries:
        return {self._column(phrase.left + phrase.height / 2): phrase for phrase in line}

    def _column(self, x: float) -> int:
        return bisect(self._columns, x, 1, len(self._columns) - 1) - 1

    def _figures(self, line: Row) -> set[int]:
        return {column for column, p in self._entries(line).items() if column and p.is_figure}

    def _is_data(self, line: Row) -> bool:
        entries = self._entries(line)
        return 0 in entries and len(self._figures(line)) >= max(1, (len(entries) - 1) / 2)

    def _header_end(self) -> float:
        """The first rule across the whole table, or else the top of the first row of figures."""
        lines = self._lines[: DEEPEST_HEADER + 1]
        data = [i for i, line in enumerate(lines) if self._is_data(line) and not _are_years(line)]
        deepest = min(max(data[0], 1) if data else len(lines), len(lines) - 1)
        for at in filter(self._is_ruled_across, self._ruled):
            if 0 < sum(level_of(line) < at for line in lines) <= deepest:
                return at
        for first in range(data[0] if data else 0, 0, -1):
            above, line = lines[first - 1 : first + 1]
            # A label that stands alone above the figures is part of the body.
            if set(self._entries(above)) != {0} and self._pitch(above, line) >= OVERLAPPING:
                return _between(above, line)
        return -math.inf

    def _is_ruled_across(self, at: float) -> bool:
        left, width = self._columns[0], self._columns[-1] - self._columns[0]
        pieces = [rule for rule in self._rules if abs(rule.at - at) < self._height / 2]
        covered = sum(rule.end - rule.start for rule in pieces)
        return covered > 0.85 * width and any(rule.start < left + width / 20 for rule in pieces)

    def _pitch(self, above: Row, below: Row) -> float:
        return (level_of(below) - level_of(above)) / self._height

    def _ends_header_row(self, above: Row, below: Row, is_ruled: bool) -> bool:
        """Whether a heading stands over several columns, whose own headings begin below it."""
        if self._pitch(above, below) > HEADER_SPACED and not is_ruled:
            return True
        spans = {self._span(phrase) for phrase in below}
        return any(
            first < last
            and (first, last) not in spans
            and any(first <= a <= last for a, _ in spans)
            for first, last in map(self._span, above)
        )

    def _span(self, phrase: Phrase) -> tuple[int, int]:
        inset = min(phrase.height / 2, (phrase.right - phrase.left) / 2)
        return self._column(phrase.left + inset), self._column(phrase.right - inset)

    def _holds_several_rows(self, lines: list[Row]) -> bool:
        """Between two rules there is one row, unless several lines have their own figures."""
        counts = [
            sum(p.is_figure and p.text[0] not in "([" for c, p in self._entries(line).items() if c)
            for line in lines
        ]
        full = sum(count > max(counts) / 2 for count in counts)
        labelled = sum(self._is_data(line) and not line[0].text[0].islower() for line in lines)
        return labelled > 1 or full > 2 or (full > 1 and max(counts) > 1)

    def _edges_among(self, lines: list[Row]) -> list[float]:
        pairs = list(pairwise(lines))
        tight = [(a, b) for a, b in pairs if self._pitch(a, b) <= SINGLE_SPACED]
        # If rows are set off by extra space, then lines without it belong together.
        has_tight_rows = any(self._figures(a) & self._figures(b) for a, b in tight)
        is_spaced = len(tight) < 0.7 * len(pairs) and not has_tight_rows
        edges, row = [], self._entries(lines[0])
        for above, line in pairs:
            entries, pitch = self._entries(line), self._pitch(above, line)
            clash = any(column in row and row[column].is_figure for column in self._figures(line))
            wraps = pitch <= SINGLE_SPACED and (is_spaced or self._continues(row, entries))
            if not clash and (pitch < OVERLAPPING or wraps):
                row |= entries
            else:
                edges.append(_between(above, line))
                row = entries
        return edges

    def _continues(self, row: Entries, line: Entries) -> bool:
        """Whether the line holds the rest of cells that were too long for the line above."""
        shared = row.keys() & line.keys()
        lower = {c for c in shared if line[c].text[0].islower() or line[c].text[0] in "(&"}
        if not all(c in lower or self._wraps(c, row[c], line[c]) for c in shared):
            return False
        if len(line) == len(row) == len(self._columns) - 1 and row[0].text[0].islower():
            return False  # The table's labels all begin with small letters.
        # With no small letter to go by, two lines that fill the same columns are two rows.
        return bool(lower) or len(line) < len(row) or len(shared) < 2

    def _wraps(self, column: int, above: Phrase, below: Phrase) -> bool:
        """Whether the first word below had no room at the end of the phrase above."""
        if above.is_figure or above.text.endswith(":") or below.text.endswith(":"):
            return False
        needed = above.right + below.words[0].right - below.left + above.height
        return needed > self._columns[column + 1] and below.left > above.left - above.height / 3


def _between(above: Row, below: Row) -> float:
    return (max(phrase.y for phrase in above) + min(phrase.y for phrase in below)) / 2


def _are_years(line: Row) -> bool:
    texts = [phrase.text for phrase in line[1:] if phrase.is_figure]
    return all(text[:2] in ("19", "20") and text[:4].isdigit() and len(text) >= 4 for text in texts)

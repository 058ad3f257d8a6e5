"""Finding a table's columns, whether it has a header row, a title above that, or neither."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from typing import TypeAlias

from ocr_bridge.errors import BadFile

# Each column's name, with the other headings it goes by, best first. `*` matches anything.
Columns: TypeAlias = Mapping[str, Sequence[str]]
# Rows of cells, each with its line number.
Lines: TypeAlias = Iterable[tuple[int, list[str]]]

HEADER_WITHIN = 30


class MissingColumn(BadFile):
    """The table is about something else, or names its columns in another way."""


@dataclass(frozen=True)
class Header:
    """Where each wanted column is. In a table with no header, `line` is the one above the data."""

    line: int
    cells: list[str]
    places: dict[str, int]
    is_implied: bool = False


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asks for. `is_data` tells a row of data by its first cell."""

    required: Columns
    optional: Columns
    is_data: Callable[[list[str]], bool] | None

    def find(self, name: str, splittings: Sequence[Lines]) -> tuple[int, Header]:
        """Which way of splitting the lines into cells shows the wanted columns, and where."""
        tops = [list(islice(filled(lines), HEADER_WITHIN)) for lines in splittings]
        rows = [(way, line, cells) for way, top in enumerate(tops) for line, cells in top]
        if not rows:
            raise BadFile(f"{name} is empty.")
        way, line, cells = max(rows, key=lambda row: (len(self.matches(row[2])), -row[1]))
        found = self.matches(cells)
        if len(found) == len(self.required):
            return way, Header(line, cells, self._places(name, line, cells))
        if implied := self._implied_header(name, rows):
            return implied
        if not found:
            _, line, cells = max(rows, key=lambda row: (len(row[2]), -row[1]))
        missing = " or ".join(f"“{column}”" for column in self.required if column not in found)
        headings = ", ".join(f"“{cell.strip()[:40]}”" for cell in cells[:40] if cell.strip())
        raise MissingColumn(f"{name} has no {missing} column. Line {line} has: {headings}.")

    def matches(self, cells: list[str], columns: Columns | None = None) -> dict[str, list[int]]:
        """For each column, the cells that hold one of its headings."""
        headings = [_heading(cell) for cell in cells]
        matches = {}
        for column, aliases in (columns or self.required).items():
            for alias in map(_heading, (column, *aliases)):
                if places := [i for i, seen in enumerate(headings) if fnmatchcase(seen, alias)]:
                    matches[column] = places
                    break
        return matches

    def key_place(self, cells: list[str]) -> int | None:
        """The first cell that could start a row of data, such as a file name or an address."""
        is_data = self.is_data
        return next((at for at in range(len(cells)) if is_data and is_data(cells[at:])), None)

    def _implied_header(
        self, name: str, rows: list[tuple[int, int, list[str]]]
    ) -> tuple[int, Header] | None:
        """With no header, the first column is known by its content and the rest come in order."""
        names = [*self.required, *islice(self.optional, 1)]
        below_title = [row for row in rows if not self._is_title(row[2])] or rows
        start = min(line for _, line, _ in below_title)
        keyed = [
            (key, way, cells)
            for way, line, cells in below_title
            if line == start
            and len(cells) >= len(self.required)
            and (key := self.key_place(cells)) is not None
        ]
        if not keyed:
            return None
        key, way, first = min(keyed)
        # A cell before the key is the text, unless there is a third: then it may be a row number.
        if any(map(str.strip, first[2 if key else len(names) :])):
            raise BadFile(
                f"{name}, line {start}: with {len(first)} cells and no header row, the columns "
                f"cannot be told apart. Add a header such as “{','.join(names)}”, and put quotes "
                "around any cell that holds the separator."
            )
        order = [key, *(place for place in range(len(first)) if place != key)]
        places = dict(zip(names, order, strict=False))
        return way, Header(start - 1, names[: len(first)], places, is_implied=True)

    def _is_title(self, cells: list[str]) -> bool:
        """Too few cells to be a row, though a spreadsheet may have padded it with empty ones."""
        if len(cells) >= len(self.required) and self.is_data and self.is_data(cells):
            return False
        return sum(bool(cell.strip()) for cell in cells) < len(self.required)

    def _places(self, name: str, line: int, cells: list[str]) -> dict[str, int]:
        matches = self.matches(cells, {**self.required, **self.optional})
        for column, places in matches.items():
            if len(places) > 1:
                rivals = " and ".join(f"“{cells[place]}”" for place in places)
                raise BadFile(
                    f"{name}, line {line}: {rivals} could each be the “{column}” column. "
                    "Rename or remove all but one."
                )
        return {column: places[0] for column, places in matches.items()}


def filled(lines: Lines) -> Lines:
    return ((line, cells) for line, cells in lines if any(map(str.strip, cells)))


def body(lines: Lines, header: Header) -> Lines:
    """The rows of data. A header comes again where two files were pasted together."""
    return (row for row in filled(lines) if row[0] > header.line and row[1] != header.cells)


def _heading(cell: str) -> str:
    return re.sub(r"[^\w*]|_", "", cell.casefold())

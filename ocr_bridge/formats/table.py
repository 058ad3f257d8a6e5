"""Tables as people save them (CSV, TSV, xlsx), and CSV that a spreadsheet opens safely.

rows = table.read(path, {"file": ["image", "path"], "text": ["label"]}, optional={"group": []})
rows[0]["text"], rows[0].line
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.source import Source

# Each column's name, with the other headings it goes by, best first. `*` matches anything.
Columns: TypeAlias = Mapping[str, Sequence[str]]
Lines: TypeAlias = Iterable[tuple[int, list[str]]]

DELIMITERS = "\t,;|"
HEADER_WITHIN = 30
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
# Where commas separate nothing, a spreadsheet starts a cell after each semicolon or line break.
FORMULA_START = r"(?:^|(?<=[;\r\n])){}(?=['\" \t]*[-=+@＝＋－＠])"
UNGUARDED, GUARDED = re.compile(FORMULA_START.format("")), re.compile(FORMULA_START.format("'"))


class MissingColumn(BadFile):
    """The table is about something else, or names its columns in another way."""


@dataclass(frozen=True, slots=True)
class Row:
    """The wanted cells of one row, trimmed. An optional column that is absent reads as empty."""

    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def read(
    source: Source | Path,
    columns: Columns,
    *,
    optional: Columns | None = None,
    is_data: Callable[[list[str]], bool] | None = None,
) -> list[Row]:
    """The rows under the header. Raises `BadFile`, naming the line and the cause.

    A table with no header is read if `is_data` accepts its first row. It holds the columns in
    the order given.
    """
    if isinstance(source, Path):
        source = Source.at(source)
    wanted = _Wanted(source.name, columns, optional or {}, is_data)
    if source.data.startswith(b"PK\x03\x04"):
        return _read_workbook(source.data, wanted)
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadFile(
            f"{source.name} is an old or locked Excel file. Save it as .xlsx or CSV UTF-8."
        )
    return _read_delimited(source, wanted)


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """A CSV file, piece by piece, in which no text can run as a formula.

    The byte-order mark makes Excel read it as UTF-8. Pass numbers as numbers: they are not guarded.
    """
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    remaining = chain([header], rows)
    while batch := list(islice(remaining, 1000)):
        writer.writerows([guard(c) if isinstance(c, str) else c for c in row] for row in batch)
        yield buffer.getvalue().encode()
        buffer.seek(0)
        buffer.truncate()


def guard(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run. `unguard` undoes it exactly."""
    return UNGUARDED.sub("'", text)


def unguard(text: str) -> str:
    return GUARDED.sub("", text)


@dataclass(frozen=True)
class _Header:
    line: int  # With no header, the line above the data.
    cells: list[str]
    places: dict[str, int]


@dataclass(frozen=True)
class _Wanted:
    name: str
    required: Columns
    optional: Columns
    is_data: Callable[[list[str]], bool] | None

    def find(self, readings: Sequence[Lines]) -> tuple[int, _Header]:
        """Which way of reading the file shows the wanted columns, and where they are."""
        tops = [list(islice(_filled(lines), HEADER_WITHIN)) for lines in readings]
        rows = [(way, line, cells) for way, top in enumerate(tops) for line, cells in top]
        if not rows:
            raise BadFile(f"{self.name} is empty.")
        way, line, cells = max(rows, key=lambda row: (len(self._matches(row[2])), -row[1]))
        found = self._matches(cells)
        if len(found) == len(self.required):
            return way, _Header(line, cells, self._places(line, cells))
        names = [*self.required, *self.optional]
        wide = [row for row in rows if not self._is_title(row[2])] or rows
        start = min(row[1] for row in wide)
        for way, first in ((way, cells) for way, line, cells in wide if line == start):
            fits = len(self.required) <= len(first) <= len(names)
            if fits and self.is_data and self.is_data(first):
                places = {name: place for place, name in enumerate(names)}
                return way, _Header(start - 1, names[: len(first)], places)
        if not found:
            _, line, cells = max(rows, key=lambda row: (len(row[2]), -row[1]))
        missing = " or ".join(f"“{column}”" for column in self.required if column not in found)
        headings = ", ".join(f"“{cell.strip()[:40]}”" for cell in cells[:40] if cell.strip())
        raise MissingColumn(f"{self.name} has no {missing} column. Line {line} has: {headings}.")

    def _is_title(self, cells: list[str]) -> bool:
        """Too few cells to be a row, though a spreadsheet may have padded it with empty ones."""
        if len(cells) >= len(self.required) and self.is_data and self.is_data(cells):
            return False
        return sum(bool(cell.strip()) for cell in cells) < len(self.required)

    def _matches(self, cells: list[str], columns: Columns | None = None) -> dict[str, list[int]]:
        headings = [_heading(cell) for cell in cells]
        matches = {}
        for column, aliases in (columns or self.required).items():
            for alias in map(_heading, (column, *aliases)):
                if places := [i for i, seen in enumerate(headings) if fnmatchcase(seen, alias)]:
                    matches[column] = places
                    break
        return matches

    def _places(self, line: int, cells: list[str]) -> dict[str, int]:
        matches = self._matches(cells, {**self.required, **self.optional})
        for column, places in matches.items():
            if len(places) > 1:
                rivals = " and ".join(f"“{cells[place]}”" for place in places)
                raise BadFile(
                    f"{self.name}, line {line}: {rivals} could each be the “{column}” column. "
                    "Rename or remove all but one."
                )
        return {column: places[0] for column, places in matches.items()}


def _heading(cell: str) -> str:
    return re.sub(r"[^\w*]|_", "", cell.casefold())


def _filled(lines: Lines) -> Lines:
    return ((line, cells) for line, cells in lines if any(map(str.strip, cells)))


def _body(lines: Lines, header: _Header) -> Lines:
    """The rows of data. A header comes again where two files were pasted together."""
    return (row for row in _filled(lines) if row[0] > header.line and row[1] != header.cells)


def _row(line: int, cells: list[str], header: _Header) -> Row:
    return Row(line, {c: cells[i].strip() for c, i in header.places.items() if i < len(cells)})


def _read_workbook(data: bytes, wanted: _Wanted) -> list[Row]:
    from ocr_bridge.formats import xlsx  # openpyxl is slow to import

    sheets = [list(enumerate(sheet, 1)) for sheet in xlsx.sheets(data, wanted.name)]
    way, header = wanted.find(sheets)
    rows = []
    for line, cells in _body(sheets[way], header):
        for column, place in header.places.items():
            if place < len(cells) and isinstance(cells[place], xlsx.Converted):
                raise BadFile(
                    f"{wanted.name}, row {line}: the spreadsheet turned the “{column}” cell into "
                    f"the date or number {cells[place]}, so what was typed is lost. Format the "
                    "column as Text and enter it again."
                )
        rows.append(_row(line, cells, header))
    return rows


def _read_delimited(source: Source, wanted: _Wanted) -> list[Row]:
    top = list(islice(source.lines(), HEADER_WITHIN))
    way, header = wanted.find([[(n, _split(line, d)) for n, line in top] for d in DELIMITERS])
    delimiter, width = DELIMITERS[way], len(header.cells)
    if delimiter == "\t" and _quotes_are_text(source, header):
        lines: Lines = ((n, line.split("\t")) for n, line in source.lines())
    else:
        lines = _quoted_lines(source, delimiter, header.line)
    # Editors trim the tab before an empty last cell.
    least = min(max(header.places[c] for c in wanted.required) + 1, width - (delimiter == "\t"))
    rows = []
    for line, cells in _body(lines, header):
        if len(cells) < least or any(map(str.strip, cells[width:])):
            hint = f" Put quotes around a cell that holds {delimiter!r}." * (len(cells) > width)
            raise BadFile(
                f"{source.where(line)}: {width} cells expected, {len(cells)} found.{hint}"
            )
        rows.append(_row(line, cells, header))
    return rows


def _split(line: str, delimiter: str) -> list[str]:
    line = line[: csv.field_size_limit()]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _quoted_lines(source: Source, delimiter: str, after: int) -> Lines:
    below_header = islice(io.StringIO(source.text, newline=None), after, None)
    reader = csv.reader(below_header, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = after + 1
    try:
        for cells in reader:
            yield line, cells
            line = after + reader.line_num + 1
    except csv.Error as error:
        raise BadFile(
            f"{source.where(line)}: a cell opens with a quote that does not close at its end, "
            'or is too long. Inside quotes, write a quote twice: "a ""b"" c".'
        ) from error


def _quotes_are_text(source: Source, header: _Header) -> bool:
    """Whether this is plain TSV, where `"tar"` is five characters, not a spreadsheet's quoting."""
    if '"' not in source.text:
        return False
    rows = [line.split("\t") for n, line in source.lines() if n > header.line]
    if not rows or rows[0][0].startswith('"') or any(len(row) != len(header.cells) for row in rows):
        return False
    quoted = (cell for row in rows for cell in row if cell.startswith('"'))
    return not all(map(_needed_quotes, quoted))


def _needed_quotes(cell: str) -> bool:
    """A spreadsheet quotes only a cell that holds a quote or a separator."""
    inside = QUOTED.fullmatch(cell)
    return bool(inside and set(inside[1]) & set('",;'))

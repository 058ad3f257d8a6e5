"""Tables as people save them (CSV, TSV, xlsx), and CSV that a spreadsheet opens safely.

rows = table.read(path, {"file": ["image", "path"], "text": ["label"]}, optional={"group": []})
rows[0]["text"], rows[0].place
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import delimited
from ocr_bridge.formats.headers import (
    HEADER_WITHIN,
    Columns,
    Header,
    Lines,
    MissingColumn,
    Wanted,
    body,
    filled,
)
from ocr_bridge.formats.source import Source

__all__ = ["Columns", "MissingColumn", "Row", "csv_chunks", "guard", "read", "unguard"]

# Where commas separate nothing, a spreadsheet starts a cell after each semicolon or line break.
FORMULA_START = r"(?:^|(?<=[;\r\n])){}(?=['\" \t]*[-=+@＝＋－＠])"
UNGUARDED, GUARDED = re.compile(FORMULA_START.format("")), re.compile(FORMULA_START.format("'"))


@dataclass(frozen=True, slots=True)
class Row:
    """The wanted cells of one row, trimmed. An optional column that is absent reads as empty."""

    line: int
    cells: dict[str, str]
    # Named only where a workbook has several.
    sheet: str = ""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def place(self) -> str:
        """Where the row is in its file, for a message."""
        return f"sheet “{self.sheet}”, row {self.line}" if self.sheet else f"line {self.line}"


def read(
    source: Source | Path,
    columns: Columns,
    *,
    optional: Columns | None = None,
    is_data: Callable[[list[str]], bool] | None = None,
) -> list[Row]:
    """The rows under the header, from every sheet. Raises `BadFile` with the line and the cause.

    A table with no header is read if `is_data` accepts its first row. It holds the required
    columns in the order given, and perhaps the first optional one.
    """
    if isinstance(source, Path):
        source = Source.at(source)
    wanted = Wanted(columns, optional or {}, is_data)
    if source.data.startswith(b"PK\x03\x04"):
        return _read_workbook(source, wanted)
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadFile(
            f"{source.name} is an old or locked Excel file. Save it as .xlsx or CSV UTF-8."
        )
    header, lines = delimited.read(source, wanted)
    return [_row(line, cells, header) for line, cells in lines]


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


def _row(line: int, cells: list[str], header: Header, sheet: str = "") -> Row:
    wanted = {column: cells[at].strip() for column, at in header.places.items() if at < len(cells)}
    return Row(line, wanted, sheet)


def _read_workbook(source: Source, wanted: Wanted) -> list[Row]:
    from ocr_bridge.formats import xlsx  # openpyxl is slow to import

    sheets = {
        title: lines
        for title, cells in xlsx.sheets(source.data, source.name).items()
        if (lines := list(filled(enumerate(cells, 1))))
    }
    if not sheets:
        raise BadFile(f"{source.name} is empty.")
    names = {
        title: f"{source.name}, sheet “{title}”" if len(sheets) > 1 else source.name
        for title in sheets
    }
    headers, refusals = {}, {}
    for title, lines in sheets.items():
        try:
            _, headers[title] = wanted.find(names[title], [lines])
        except MissingColumn as refusal:
            refusals[title] = refusal
    if not headers:
        raise refusals[max(refusals, key=lambda title: len(sheets[title]))]
    for title, reason in refusals.items():
        if _could_hold_rows(sheets[title], wanted, headers.values()):
            raise BadFile(f"{reason} Give it the same header as the others, or hide it.")
    rows = []
    for title, header in headers.items():
        for line, cells in body(sheets[title], header):
            for column, at in header.places.items():
                if at < len(cells) and isinstance(lost := cells[at], xlsx.Lost):
                    raise BadFile(f"{names[title]}, row {line}: {lost.explained(column)}")
            rows.append(_row(line, cells, header, title if len(sheets) > 1 else ""))
    return rows


def _could_hold_rows(lines: Lines, wanted: Wanted, others: Iterable[Header]) -> bool:
    """Tells a sheet of data that lacks the header from a sheet of notes, which is passed over."""
    top = [cells for _, cells in islice(lines, HEADER_WITHIN)]
    if wanted.is_data:
        return any(wanted.key_place(cells) is not None for cells in top)
    widths = {_width(header.cells) for header in others}
    return any(_width(cells) in widths or len(wanted.matches(cells)) > 1 for cells in top)


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)

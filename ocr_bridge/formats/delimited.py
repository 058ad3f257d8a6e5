"""The rows of a CSV or TSV file, whichever separator and quoting it was saved with."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.headers import HEADER_WITHIN, Header, Lines, Wanted, body
from ocr_bridge.formats.source import Source

DELIMITERS = "\t,;|"
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
# A row whose last comma reads as part of its text, as in `a.png,12,50` or `a.png,Smith, John`.
COMMA_IN_TEXT = re.compile(r'[^,"]*,(?:[^,"]*\d,\d|[^\s,"][^,"]*, )[^,"]*')


def read(source: Source, wanted: Wanted) -> tuple[Header, Lines]:
    top = list(islice(source.lines(), HEADER_WITHIN))
    splittings = [[(n, _split(line, delimiter)) for n, line in top] for delimiter in DELIMITERS]
    way, header = wanted.find(source.name, splittings)
    delimiter = DELIMITERS[way]
    if delimiter == "\t" and _quotes_are_text(source, header):
        lines: Lines = ((n, line.split("\t")) for n, line in source.lines())
    else:
        lines = _quoted_lines(source, delimiter, header, wanted)
    if header.is_implied and delimiter == "," and len(header.cells) > len(wanted.required):
        _refuse_commas_in_text(source, header)
    return header, _of_right_width(source, body(lines, header), delimiter, header, wanted)


def _of_right_width(
    source: Source, lines: Lines, delimiter: str, header: Header, wanted: Wanted
) -> Lines:
    width = len(header.cells)
    least = max(header.places[column] for column in wanted.required) + 1
    if delimiter == "\t":
        least -= 1  # Editors trim the tabs before empty last cells.
    elif header.is_implied and len(wanted.required) > 1:
        least = width  # Rows of several widths mean that some text holds the separator.
    for line, cells in lines:
        if len(cells) < least or any(map(str.strip, cells[width:])):
            message = f"{source.where(line)}: {width} cells expected, {len(cells)} found."
            if len(cells) > width or header.is_implied:
                message += f" Put quotes around a cell that holds {delimiter!r}."
            raise BadFile(message)
        yield line, cells


def _refuse_commas_in_text(source: Source, header: Header) -> None:
    rows = (line for number, line in source.lines() if number > header.line)
    if all(map(COMMA_IN_TEXT.fullmatch, rows)):
        raise BadFile(
            f"{source.where(header.line + 1)}: the last comma may be part of the text. Put quotes "
            f"around such text, or add the header “{','.join(header.cells)}”."
        )


def _split(line: str, delimiter: str) -> list[str]:
    line = line[: csv.field_size_limit()]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _quoted_lines(
    source: Source, delimiter: str, header: Header, wanted: Wanted
) -> Iterator[tuple[int, list[str]]]:
    below_header = islice(io.StringIO(source.text, newline=None), header.line, None)
    reader = csv.reader(below_header, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            last_line = header.line + reader.line_num
            if last_line > line and _swallows_rows(cells, delimiter, header, wanted):
                raise csv.Error
            yield line, cells
            line = last_line + 1
    except csv.Error as error:
        raise BadFile(
            f"{source.where(line)}: a cell opens with a quote that does not close at its end, "
            'or is too long. Inside quotes, write a quote twice: "a ""b"" c".'
        ) from error


def _swallows_rows(cells: list[str], delimiter: str, header: Header, wanted: Wanted) -> bool:
    """Whether a cell of several lines is really several rows, between two stray quotes."""
    rows = [line.split(delimiter) for cell in cells for line in cell.split("\n")[1:] if line]
    is_full = [len(row) == len(header.cells) > 1 for row in rows]
    if wanted.is_data and len(header.cells) > 1:
        return any(wanted.key_place(row) is not None for row in rows if len(row) > 1)
    return bool(rows) and all(is_full)


def _quotes_are_text(source: Source, header: Header) -> bool:
    """Whether this is plain TSV, where `"tar"` is five characters, not a spreadsheet's quoting."""
    if '"' not in source.text:
        return False
    rows = [line.split("\t") for n, line in source.lines() if n > header.line]
    if not rows or rows[0][0].startswith('"'):
        return False
    # A short row has lost its empty last cells, unless its first cell closes a quoted one that
    # began on an earlier line. A long row has a tab inside quotes.
    width = len(header.cells)
    if any(
        any(map(str.strip, row[width:])) or (len(row) < width and row[0].endswith('"'))
        for row in rows
    ):
        return False
    quoted = (cell for row in rows for cell in row if cell.startswith('"'))
    return not all(map(_needed_quotes, quoted))


def has_spreadsheet_quoting(source: Source) -> bool:
    """Whether tab-separated text has quotes, and only where a spreadsheet would put them."""
    cells = [cell for _, line in source.lines() for cell in line.split("\t") if '"' in cell]
    return bool(cells) and all(map(_needed_quotes, cells))


def _needed_quotes(cell: str) -> bool:
    """A spreadsheet quotes only a cell that holds a quote or a separator."""
    inside = QUOTED.fullmatch(cell)
    return bool(inside and set(inside[1]) & set('",;'))

"""The cells of an Excel workbook, as the text that the spreadsheet shows."""

import io
import re
import zipfile
from itertools import islice
from typing import Any

import openpyxl

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.source import MAX_MARKUP_BYTES

MAX_ROWS = 2**20  # Excel's own limit
MAX_COLUMNS = 256
PLAIN_NUMBER = re.compile(r"(?P<thousands>#,##)?(?P<whole>0+)(\.(?P<decimals>0+))?(?P<percent>%)?")


class Converted(str):
    """A value that no longer tells what was typed: 1/2 and 2-Jan become the same date."""


def sheets(data: bytes, name: str) -> list[list[list[str]]]:
    """The rows of each visible sheet. A formula gives its saved result, or else its own text."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_MARKUP_BYTES:
            raise BadFile(f"{name} unpacks to more than {MAX_MARKUP_BYTES >> 20} MB. Split it.")
        typed = _cells(data, results=False)
        if any(cell.data_type == "f" for sheet in typed for row in sheet for cell in row):
            for sheet, results in zip(typed, _cells(data, results=True), strict=True):
                for row, values in zip(sheet, results, strict=True):
                    row[:] = [
                        cell if result.value is None else result
                        for cell, result in zip(row, values, strict=True)
                    ]
        return [[[_shown(cell) for cell in row] for row in sheet] for sheet in typed]
    except BadFile:
        raise
    except Exception as error:  # Damage surfaces as anything from zlib.error to KeyError.
        raise BadFile(f"{name} is not an Excel workbook, or is damaged.") from error


def _cells(data: bytes, *, results: bool) -> list[list[list[Any]]]:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in visible:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    return [[list(row[:MAX_COLUMNS]) for row in islice(sheet.rows, MAX_ROWS)] for sheet in visible]


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case str(text):
            return text
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            return _number(number, cell.number_format)
        case other:
            return Converted(other)


def _number(number: float, style: str) -> str:
    if style in ("General", "@"):
        # A spreadsheet keeps 15 digits, so the end of a longer code is gone.
        return f"{number:.15g}" if abs(number) < 1e15 else Converted(number)
    if not (plain := PLAIN_NUMBER.fullmatch(style)):
        return Converted(number)
    decimals = len(plain["decimals"] or "")
    width = len(plain["whole"]) + decimals + bool(decimals)
    thousands = "," if plain["thousands"] else ""
    return format(number, f"0{width}{thousands}.{decimals}{plain['percent'] or 'f'}")

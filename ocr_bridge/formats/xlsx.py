"""The cells of an Excel workbook, as the text that the spreadsheet shows."""

import io
import re
import zipfile
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.source import MAX_MARKUP_BYTES

MAX_ROWS = 2**20  # Excel's own limit
MAX_COLUMNS = 256
PLAIN_NUMBER = re.compile(r"(?P<thousands>#,##)?(?P<whole>0+)(\.(?P<decimals>0+))?(?P<percent>%)?")


class Lost(str):
    """A cell that no longer tells what was typed."""

    kind = ""

    def explained(self, column: str) -> str:
        return (
            f"the spreadsheet turned the “{column}” cell into the {self.kind} {self}, so what was "
            "typed is lost. Format the column as Text and enter it again."
        )


class Converted(Lost):
    """1/2 and 2-Jan become the same date."""

    kind = "date or number"


class FormulaError(Lost):
    """Text such as `-ing` is taken for a formula, and shown as `#NAME?`."""

    kind = "error"


def sheets(data: bytes, name: str) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by title. A formula gives its saved result, if any."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_MARKUP_BYTES:
            raise BadFile(f"{name} unpacks to more than {MAX_MARKUP_BYTES >> 20} MB. Split it.")
        typed = _cells(data, results=False)
        if any(cell.data_type == "f" for sheet in typed.values() for row in sheet for cell in row):
            for title, results in _cells(data, results=True).items():
                for row, values in zip(typed[title], results, strict=True):
                    row[:] = [
                        cell if result.value is None else result
                        for cell, result in zip(row, values, strict=True)
                    ]
        return {title: [list(map(_shown, row)) for row in rows] for title, rows in typed.items()}
    except BadFile:
        raise
    except Exception as error:  # Damage surfaces as anything from zlib.error to KeyError.
        raise BadFile(f"{name} is not an Excel workbook, or is damaged.") from error


def _cells(data: bytes, *, results: bool) -> dict[str, list[list[Any]]]:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in visible:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    return {
        sheet.title: [list(row[:MAX_COLUMNS]) for row in islice(sheet.rows, MAX_ROWS)]
        for sheet in visible
    }


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case str(code) if cell.data_type == "e":
            return FormulaError(code)
        case str(text):
            return unescape(text)  # Excel stores a carriage return as _x000D_.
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

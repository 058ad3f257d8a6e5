"""The tables of a reading as CSV and as an Excel workbook. No cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import openpyxl
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ocr_bridge import layout
from ocr_bridge.formats.markup import writable
from ocr_bridge.formats.table import guard
from ocr_bridge.layout import Block
from ocr_bridge.outputs.flow import grid
from ocr_bridge.page import Page

# A negative number or a dash for nil starts as a formula does, but computes nothing.
HARMLESS = re.compile(r"-([0-9][0-9.,]*%?)?")
TEXT_FORMAT = "@"
# In characters.
MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 8, 60


def as_csv(pages: Sequence[Page], source_name: str) -> bytes:
    """One table after another, with an empty line between them."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    for index, (_, table) in enumerate(_tables(pages)):
        if index:
            writer.writerow([])
        for row in grid(table):
            writer.writerow(text if HARMLESS.fullmatch(text) else guard(text) for text in row)
    return out.getvalue().encode("utf-8-sig")  # Without the mark, Excel does not take it as UTF-8.


def as_xlsx(pages: Sequence[Page], source_name: str) -> bytes:
    """A sheet for each table, with its spans merged."""
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, table in _tables(pages):
        _fill(book.create_sheet(title), table)
    if not book.worksheets:
        book.create_sheet("No tables")
    book.save(out := io.BytesIO())
    return out.getvalue()


def _tables(pages: Sequence[Page]) -> Iterator[tuple[str, Block]]:
    for page in pages:
        blocks = layout.blocks(page) if page.tables else []
        tables = (block for block in blocks if block.kind == "table")
        for number, table in enumerate(tables, 1):
            yield f"Page {page.number}, table {number}", table


def _fill(sheet: Worksheet, table: Block) -> None:
    for cell in table.cells:
        row, column = cell.row + 1, cell.column + 1
        target = sheet.cell(row, column)
        if text := writable(cell.text):
            target.value = text
            target.data_type = "s"  # Or else "=1+1" is stored as a formula and "#N/A" as an error.
        target.number_format = TEXT_FORMAT
        target.alignment = Alignment(vertical="top", wrap_text=True)
        if cell.row_span * cell.column_span > 1:
            sheet.merge_cells(
                None, row, column, cell.row + cell.row_span, column + cell.column_span - 1
            )
    for column, texts in enumerate(zip(*grid(table), strict=True), 1):
        width = max(MIN_COLUMN_WIDTH, *(len(text) + 2 for text in texts))
        sheet.column_dimensions[get_column_letter(column)].width = min(width, MAX_COLUMN_WIDTH)

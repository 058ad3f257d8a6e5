"""The vendor, date, total and number of a receipt or an invoice, by layout and arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocr_bridge.fields.dates import find_date
from ocr_bridge.fields.layout import Field, rows_of
from ocr_bridge.fields.numbers import find_number
from ocr_bridge.fields.totals import find_total
from ocr_bridge.fields.vendors import find_vendor
from ocr_bridge.page import Page

__all__ = ["Field", "Fields", "extract"]

# Of a long document, only this many pages at each end are searched.
END_PAGES = 3


@dataclass(frozen=True, slots=True)
class Fields:
    vendor: Field | None
    date: Field | None
    total: Field | None
    number: Field | None


def extract(pages: Sequence[Page], *, day_first: bool = True) -> Fields:
    """`day_first` settles a date such as 03/04/2026 when the document itself does not."""
    written = [page for page in pages if page.words]
    ends = written[:END_PAGES] + written[END_PAGES:][-END_PAGES:]
    rows = [row for page in ends for row in rows_of(page)]
    date, total, number = find_date(rows, day_first), find_total(rows), find_number(rows)
    return Fields(find_vendor(rows, is_sale=any((date, total, number))), date, total, number)

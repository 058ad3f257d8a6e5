"""The vendor, date, total and number of a receipt or an invoice, by layout and arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocr_bridge.fields.rows import rows_of
from ocr_bridge.fields.rules.dates import find_date
from ocr_bridge.fields.rules.evidence import Field, calibrated
from ocr_bridge.fields.rules.numbers import find_number
from ocr_bridge.fields.rules.totals import find_total
from ocr_bridge.fields.rules.vendors import find_vendor
from ocr_bridge.page import Page

__all__ = ["Field", "Fields", "extract"]

# Of a long document, only this many pages at each end are searched.
END_PAGES = 3
NAMES = ("vendor", "date", "total", "number")
# A value that is more likely wrong than right is worse than none.
LIKELY = 0.5
# The slope and intercept that turn a rule's log-odds into true ones (Platt scaling), fitted on
# the training receipts of SROIE and WildReceipt. Neither labels the number, so it is left as it is.
CALIBRATION = {"vendor": (1, 0), "date": (1.05, 0.47), "total": (0.95, 0.16), "number": (1, 0)}


@dataclass(frozen=True, slots=True)
class Fields:
    vendor: Field | None
    date: Field | None
    total: Field | None
    number: Field | None

    def get(self, name: str) -> Field | None:
        return getattr(self, name) if name in NAMES else None


def extract(pages: Sequence[Page], *, day_first: bool = True, minimum: float = LIKELY) -> Fields:
    """A field whose confidence is below `minimum` is left out.

    `day_first` settles a date such as 03/04/2026 when the document itself does not.
    """
    written = [page for page in pages if page.words]
    ends = written[:END_PAGES] + written[END_PAGES:][-END_PAGES:]
    rows = [row for page in ends for row in rows_of(page)]

    def kept(name: str, found: Field | None) -> Field | None:
        found = found and calibrated(found, *CALIBRATION[name])
        return found if found and found.confidence >= minimum else None

    date, total = kept("date", find_date(rows, day_first)), kept("total", find_total(rows))
    number = kept("number", find_number(rows))
    vendor = kept("vendor", find_vendor(rows, is_sale=any((date, total, number))))
    return Fields(vendor, date, total, number)

"""Every form of a reading, for the command and the platform alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ocr_bridge.outputs import alto, hocr, markdown, plain_text, records, spreadsheets
from ocr_bridge.page import Page

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True, slots=True)
class Format:
    label: str
    suffix: str
    media_type: str
    # Takes the pages and the name of the file that they were read from.
    dumps: Callable[[Sequence[Page], str], bytes]
    holds_only_tables: bool = False


FORMATS = {
    "text": Format("Text", ".txt", "text/plain; charset=utf-8", plain_text.dumps),
    "markdown": Format("Markdown", ".md", "text/markdown; charset=utf-8", markdown.dumps),
    "json": Format("JSON", ".json", "application/json", records.dumps),
    "hocr": Format("hOCR", ".hocr", "application/xhtml+xml", hocr.dumps),
    "alto": Format("ALTO", ".xml", "application/xml", alto.dumps),
    "csv": Format("Tables as CSV", ".csv", "text/csv; charset=utf-8", spreadsheets.as_csv, True),
    "xlsx": Format("Tables for Excel", ".xlsx", XLSX, spreadsheets.as_xlsx, True),
}

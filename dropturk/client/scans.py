from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from dropturk.client.connection import FilePath
from dropturk.client.rows import Row, Work


class Word(msgspec.Struct):
    position: int
    text: str
    # Left, top, right and bottom, in the pixels of the upright page.
    box: tuple[int, int, int, int]
    confidence: float


class ScanPage(Row):
    route = "scan-pages"

    number: int
    width: int
    height: int
    words: list[Word]


class Scan(Work):
    route = "scans"

    name: str
    page_count: int
    # The vendor, date, total and number, each with its value, page, box and confidence.
    fields: dict[str, Any]

    def text(self) -> str:
        return self._api.send("GET", f"{self.path}/download", params={"format": "text"}).text

    def pages(self) -> Iterator[ScanPage]:
        return ScanPage.fetch_all(self._api, scan=self.id)

    def save(self, to: FilePath, format: str = "pdf") -> Path:  # noqa: A002
        """Download the searchable PDF, or the words in another of the server's formats."""
        return self._api.download(f"{self.path}/download", to, format=format)

    def delete(self) -> None:
        self._api.delete(self.path)

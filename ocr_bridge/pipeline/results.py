from dataclasses import dataclass
from pathlib import Path

from ocr_bridge.page import Page


@dataclass(frozen=True, slots=True)
class CutPage:
    page: Page
    page_count: int
    # The upright page and one crop per word, each a PNG or JPEG without metadata.
    image: bytes
    crops: tuple[bytes, ...]


@dataclass(frozen=True, slots=True)
class Member:
    """A file in a zip: where it lies until the next one is asked for, or why it was skipped."""

    name: str
    path: Path | None = None
    skipped: str | None = None


@dataclass(frozen=True, slots=True)
class ZipChunk:
    """Part of a member on its way out of the jail. The last part has a name."""

    data: bytes = b""
    name: str | None = None
    skipped: str | None = None

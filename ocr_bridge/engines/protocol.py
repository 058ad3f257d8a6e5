from collections.abc import Sequence
from typing import Protocol

from ocr_bridge.imaging import Pixels
from ocr_bridge.page import Page, Reading


class Engine(Protocol):
    """It is built as `Engine(model: Path | None, threads: int)`, before the jail closes.

    The optional attributes `reads_colour`, `arranges_words` and `jail_needs` are described in
    docs/ocr-bridge.md.
    """

    def read(self, image: Pixels, *, orient: bool = True) -> Page:
        """Find and read every word. Boxes refer to the image turned by `Page.rotation`."""

    def recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        """Read ready-cut words or lines, one reading a crop, in order."""

"""hOCR and ALTO name the file that was read, so their boxes have to fit that file.

A page that lay sideways was turned before it was read. This turns its boxes back.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ocr_bridge.page import Box, Page, Quad, Word, quad_of, turned


@dataclass(frozen=True, slots=True)
class SourceFrame:
    page: Page

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.page.width, self.page.height
        return (height, width) if self.page.rotation % 180 else (width, height)

    @property
    def text_angle(self) -> int:
        """How far the text is turned anticlockwise in the file, as both formats measure it."""
        return self.page.rotation

    def quad(self, box: Box) -> Quad:
        return self._turned_back(quad_of(*box))

    def words(self, words: Iterable[Word]) -> list[Word]:
        return [replace(word, quad=self._turned_back(word.quad)) for word in words]

    def _turned_back(self, quad: Quad) -> Quad:
        return turned(quad, -self.page.rotation, self.page.width, self.page.height)

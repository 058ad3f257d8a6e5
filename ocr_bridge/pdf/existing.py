"""The text that a PDF page has already, so that no word is written twice."""

import ctypes
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Name
from pypdfium2 import raw

from ocr_bridge.page import Word
from ocr_bridge.pdf import font

# Left, bottom, right, top.
Rectangle = tuple[float, float, float, float]

# A word is there already when text lies under this share of its width.
COVERED = 0.4
# Characters that a font with no usable encoding yields. Nobody can search for them.
MEANINGLESS = ("Cc", "Co", "Cn", "Zs")


class ExistingText:
    def __init__(
        self, rendered: pdfium.PdfPage, page: pikepdf.Page, to_page: pikepdf.Matrix, ours: bool
    ) -> None:
        """`to_page` maps a word's corners onto the page. `ours` says to look past our own layer."""
        found = [*_characters(rendered, skip_hidden_font=ours), *_typed_annotations(page)]
        self._texts = np.array([text for text, _ in found], object)
        corners = np.array([box for _, box in found], float).reshape(-1, 2, 2)
        a, b, c, d, *shift = to_page.shorthand
        # Not `to_page.inverse()`: some versions of pikepdf get its shift wrong.
        corners = (corners - shift) @ np.linalg.inv([[a, b], [c, d]])
        (self._left, self._top), (self._right, self._bottom) = corners.min(1).T, corners.max(1).T

    def holds(self, word: Word) -> bool:
        """A word that a person typed, at full confidence, is held only by the same letters."""
        if not self._texts.size:
            return False
        left, top, right, bottom = word.box
        shared_height = np.minimum(self._bottom, bottom) - np.maximum(self._top, top)
        shared_width = np.minimum(self._right, right) - np.maximum(self._left, left)
        lower = np.minimum(self._bottom - self._top, bottom - top)
        under = (shared_height >= lower / 2) & (shared_width > 0)
        if word.confidence >= 1:
            return _fold(word.text) in _fold("".join(self._texts[under]))
        return bool(shared_width[under].sum() >= COVERED * max(right - left, 1))


def _fold(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _characters(page: pdfium.PdfPage, skip_hidden_font: bool) -> Iterator[tuple[str, Rectangle]]:
    text = page.get_textpage()
    name = ctypes.create_string_buffer(len(font.NAME) + 1)
    for index in range(text.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if raw.FPDFText_IsHyphen(text, index) == 1:
            character = "-"
        if unicodedata.category(character) in MEANINGLESS:
            continue
        if skip_hidden_font:
            length = raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
            if length == len(name) and name.value == font.NAME.encode():
                continue
        yield character, text.get_charbox(index, loose=True)


def _typed_annotations(page: pikepdf.Page) -> Iterator[tuple[str, Rectangle]]:
    """Filled-in fields and typed notes. Viewers search these themselves."""
    for annotation in page.obj.get(Name.Annots) or []:
        if not isinstance(annotation, pikepdf.Dictionary):
            continue
        note = annotation.get(Name.Subtype) == Name.FreeText
        value = annotation.get(Name.Contents if note else Name.V)
        if isinstance(value, pikepdf.String) and str(value):
            with suppress(TypeError, AttributeError):  # Viewers pass over one that has no place.
                box = pikepdf.Rectangle(pikepdf.Array(annotation.Rect))
                yield str(value), (box.llx, box.lly, box.urx, box.ury)

"""The words that a PDF page holds already, in the pixels of the page that was read."""

import io
import math
import statistics
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pikepdf import Name
from pypdfium2 import raw
from rapidfuzz import fuzz

from ocr_bridge.page import Word
from ocr_bridge.pdf.hidden import remove_hidden_text, with_xobjects, xobjects_of
from ocr_bridge.pdf.layer import LAYER
from ocr_bridge.pdf.placement import Placement, Rectangle

# A word is there already when text lies under this share of its width.
COVERED = 0.4
# Text this many times as high as a word, such as a watermark, is not that word.
MAX_HEIGHT_RATIO = 6
MAX_SLANT_DEGREES = 15
# Characters that a font with no usable encoding yields. Nobody can search for them.
MEANINGLESS = ("Cc", "Co", "Cn", "Cs")
# A page's text is garbled if several confidently read words mostly differ from it.
CONFIDENT, MIN_WITNESSES, MIN_LIKENESS = 0.9, 3, 50


class WordIndex:
    """Finds which of some words lie under another."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self._boxes = np.array([word.box for word in words], float).reshape(-1, 4)

    def shared_widths(self, word: Word) -> NDArray[np.float64]:
        """For each word, the share of `word`'s width that it lies under, on the same row."""
        lefts, tops, rights, bottoms = self._boxes.T
        left, top, right, bottom = word.box
        heights, height = bottoms - tops, max(bottom - top, 1)
        shared_height = np.minimum(bottoms, bottom) - np.maximum(tops, top)
        same_row = shared_height >= np.minimum(heights, height) / 2
        is_huge = (heights > MAX_HEIGHT_RATIO * height) & (sum(map(str.isalnum, word.text)) > 1)
        shared = (np.minimum(rights, right) - np.maximum(lefts, left)).clip(0)
        return shared * (same_row & ~is_huge) / max(right - left, 1)

    def covers(self, word: Word) -> bool:
        return bool(self.shared_widths(word).sum() >= COVERED)

    def text_under(self, word: Word) -> str:
        under = np.flatnonzero(self.shared_widths(word)).tolist()
        return "".join(self.words[n].text for n in under)


def all_words(shown: pdfium.PdfPage, placement: Placement) -> list[Word]:
    """Visible or not. A word with a character that has no meaning is left to the OCR."""
    words = []
    with closing(shown.get_textpage()) as text:
        for characters in _split_into_words(text):
            spelling = unicodedata.normalize("NFC", "".join(characters.values()))
            slant = math.degrees(raw.FPDFText_GetCharAngle(text, min(characters))) % 90
            is_garbled = any(unicodedata.category(c) in MEANINGLESS for c in spelling)
            if is_garbled or min(slant, 90 - slant) > MAX_SLANT_DEGREES:
                continue
            boxes = [text.get_charbox(index, loose=True) for index in characters]
            lefts, bottoms, rights, tops = zip(*boxes, strict=True)
            box = min(lefts), min(bottoms), max(rights), max(tops)
            if _is_inside(box, placement.box):
                words.append(Word(spelling, placement.quad(box)))
    return words


def strip_to_visible(
    pdf: pikepdf.Pdf, words: list[Word], placement: Placement
) -> tuple[list[Word], bool]:
    """Remove the hidden ones of a page's `words`. Return the rest, and whether any were hidden."""
    page = pdf.pages[placement.page.number - 1]
    if has_layer := LAYER in xobjects_of(page.resources):
        # Our own layer goes by its name, even on a page whose content is too damaged to clean.
        empty = pdf.make_stream(b"", Type=Name.XObject, Subtype=Name.Form, BBox=[0, 0, 1, 1])
        page.obj.Resources = with_xobjects(page.resources, {LAYER: empty})
    if had_hidden := bool(words) and (remove_hidden_text(pdf, page) or has_layer):
        with pikepdf.new() as alone:
            alone.pages.append(page)
            alone.save(
                data := io.BytesIO(),
                compress_streams=False,
                stream_decode_level=pikepdf.StreamDecodeLevel.none,
            )
        with pdfium.PdfDocument(data) as stripped:
            words = all_words(stripped[0], placement)
    return [] if _is_garbled(words, placement.page.words) else words, had_hidden


def typed_annotations(page: pikepdf.Page, placement: Placement) -> Iterator[Word]:
    """Filled-in fields and typed notes, each as one word. Viewers search these themselves."""
    for annotation in page.obj.get(Name.Annots) or []:
        if not isinstance(annotation, pikepdf.Dictionary):
            continue
        note = annotation.get(Name.Subtype) == Name.FreeText
        value = annotation.get(Name.Contents if note else Name.V)
        if isinstance(value, pikepdf.String) and str(value):
            with suppress(TypeError, AttributeError):  # Viewers pass over one that has no place.
                box = pikepdf.Rectangle(pikepdf.Array(annotation.Rect))
                yield Word(str(value), placement.quad((box.llx, box.lly, box.urx, box.ury)))


def _split_into_words(text: pdfium.PdfTextPage) -> Iterator[dict[int, str]]:
    """The characters of each word, by their index."""
    word: dict[int, str] = {}
    for index in range(text.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        # PDFium hides a hyphen at the end of a line, and the line break after it.
        ends_line = raw.FPDFText_IsHyphen(text, index) == 1
        if not character.isspace():
            word[index] = "-" if ends_line else character
        if word and (ends_line or character.isspace()):
            yield word
            word = {}
    if word:
        yield word


def _is_inside(box: Rectangle, page: Rectangle) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return page[0] <= x <= page[2] and page[1] <= y <= page[3]


def _is_garbled(words: Sequence[Word], read: Sequence[Word]) -> bool:
    """Some fonts map their glyphs to the wrong letters, so the text is not what the page shows."""
    index = WordIndex(words)
    likenesses = [
        fuzz.partial_ratio(word.text.casefold(), index.text_under(word).casefold())
        for word in (read if words else ())
        if word.confidence >= CONFIDENT and len(word.text) > 2 and index.covers(word)
    ]
    return len(likenesses) >= MIN_WITNESSES and statistics.median(likenesses) < MIN_LIKENESS

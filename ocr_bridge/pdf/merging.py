"""Where a PDF knows its words better than OCR can, its words take the place of those read."""

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import pikepdf

from ocr_bridge.imaging.render import RenderedPdf
from ocr_bridge.page import Page, Word
from ocr_bridge.pdf import corrections, existing
from ocr_bridge.pdf.existing import WordIndex
from ocr_bridge.pdf.placement import Placement
from ocr_bridge.scripts import script_of

# An earlier hidden layer in another script is better than anything the bundled model reads there.
SCRIPTS_READ = ("", "Latn", "Cyrl", "Grek")
# Such words are another program's reading, and full confidence is for what a person typed.
EARLIER_CONFIDENCE = 0.9
# A word that the OCR missed joins the line of a word within this many of its own heights.
NEIGHBOUR_REACH = 2


class OwnText:
    """A PDF's visible text, and the corrections in a hidden layer that this library wrote."""

    def __init__(self, file: BinaryIO, rendered: RenderedPdf) -> None:
        self._rendered = rendered
        self._pdf = None
        # PDFium shows some files that qpdf cannot open. Those are read from their pixels alone.
        with suppress(pikepdf.PdfError, pikepdf.PasswordError):
            self._pdf = pikepdf.open(file)

    def merged_into(self, page: Page) -> Page:
        if self._pdf is None or len(self._pdf.pages) != len(self._rendered):
            return page
        with self._rendered.page(page.number - 1) as shown:
            placement = Placement.on(shown, page)
            held = existing.all_words(shown, placement)
        typed = corrections.load(self._pdf.pages[page.number - 1], placement)
        visible, had_hidden = existing.strip_to_visible(self._pdf, held, placement)
        unreadable = [
            replace(word, confidence=EARLIER_CONFIDENCE)
            for word in (held if had_hidden else ())
            if script_of(word.text) not in SCRIPTS_READ
        ]
        words = page.words
        for known in unreadable, visible, typed:
            words = overlay(words, known) if known else words
        return replace(page, words=tuple(word for word in words if word.text))


def overlay(read: Sequence[Word], known: Sequence[Word]) -> tuple[Word, ...]:
    """The words read, in their order and lines, with the known ones in place of any they cover."""
    read_index, known_index = WordIndex(read), WordIndex(known)
    under: dict[int, list[Word]] = defaultdict(list)
    beside: dict[int, list[Word]] = defaultdict(list)
    alone: list[Word] = []
    for word in known:
        if (shared := read_index.shared_widths(word)).any():
            under[int(shared.argmax())].append(word)
        elif (near := read_index.shared_widths(_widened(word))).any():
            beside[int(near.argmax())].append(word)
        else:
            alone.append(word)
    merged: list[Word] = []
    for position, word in enumerate(read):
        found = [_turned_like(each, word) for each in under[position]]
        if not known_index.covers(word):
            # Known text that only grazes a word, as a stamp may, does not replace it.
            found = [word, *(each for each in found if each.text not in word.text)]
        elif len(found) == 1 and WordIndex([word]).shared_widths(found[0])[0] > 0.8:
            found = [replace(found[0], quad=word.quad)]  # The ink's own box is the tighter one.
        row = [replace(each, line=word.line) for each in (*found, *beside[position])]
        merged += sorted(row, key=lambda each: (_centre(each) / _direction(word)).real)
    return (*merged, *_in_lines(alone, first=max((word.line for word in read), default=-1) + 1))


def _in_lines(words: Sequence[Word], first: int) -> list[Word]:
    lined: list[Word] = []
    for word in words:
        if lined and not WordIndex(lined[-1:]).shared_widths(_widened(word)).any():
            first += 1
        lined.append(replace(word, line=first))
    return lined


def _widened(word: Word) -> Word:
    _, top, _, bottom = word.box
    reach = NEIGHBOUR_REACH * (bottom - top)
    a, b, c, d = word.quad
    quad = (a[0] - reach, a[1]), (b[0] + reach, b[1]), (c[0] + reach, c[1]), (d[0] - reach, d[1])
    return replace(word, quad=quad)


def _turned_like(word: Word, model: Word) -> Word:
    """The same box, with its corners starting where the text of `model` starts."""
    quarters = round(cmath.phase(_direction(model) / _direction(word)) / (math.pi / 2)) % 4
    a, b, c, d = word.quad[quarters:] + word.quad[:quarters]
    return replace(word, quad=(a, b, c, d))


def _direction(word: Word) -> complex:
    return complex(*word.quad[1]) - complex(*word.quad[0]) or 1


def _centre(word: Word) -> complex:
    return sum(complex(*point) for point in word.quad) / 4

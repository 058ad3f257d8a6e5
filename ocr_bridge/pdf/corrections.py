"""What people typed is noted in the hidden layer, so that reading the PDF again keeps it.

Each correction is a marked-content point, which viewers pass over and PDF/A allows. Its corners
are in the coordinates of the PDF page, which stay the same however the page is turned or rendered.
Its text is empty for a word that was removed.
"""

from collections.abc import Iterable
from contextlib import suppress

import pikepdf
from pikepdf import ContentStreamInstruction, Dictionary, Name, Operator

from ocr_bridge.page import Word
from ocr_bridge.pdf.hidden import xobjects_of
from ocr_bridge.pdf.layer import LAYER
from ocr_bridge.pdf.placement import Placement

TAG, MARKED_POINT = Name("/OcrBridgeCorrection"), "DP"


def marks(words: Iterable[Word], placement: Placement) -> bytes:
    """The drawing commands that note the words at full confidence."""
    steps = []
    for word in words:
        if word.confidence >= 1:
            corners = [round(value, 2) for at in word.quad for value in placement.to_pdf(at)]
            entries = Dictionary(Text=word.text.encode(errors="ignore").decode(), Corners=corners)
            steps.append(ContentStreamInstruction([TAG, entries], Operator(MARKED_POINT)))
    return pikepdf.unparse_content_stream(steps)


def load(page: pikepdf.Page, placement: Placement) -> list[Word]:
    layer = xobjects_of(page.resources).get(LAYER)
    words = []
    if isinstance(layer, pikepdf.Stream):
        with suppress(pikepdf.PdfError, AttributeError, TypeError, ValueError):
            for step in pikepdf.parse_content_stream(layer, MARKED_POINT):
                _, entries = step.operands
                values = [float(value) for value in entries.Corners]
                a, b, c, d = map(placement.to_pixels, zip(values[::2], values[1::2], strict=True))
                words.append(Word(str(entries.Text), (a, b, c, d)))
    return words

"""PDF pages as pixels. PDFium is not thread-safe: use it from one thread of a process."""

import math
from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging.codec import damage_as_bad_file
from ocr_bridge.imaging.modes import drop_unused_colour
from ocr_bridge.imaging.pixels import Pixels

# Scales are pixels to the point.
DRAWING_SCALE = 200 / 72
FINE_SCALE = 300 / 72
# A scan finer than FINE_SCALE is reduced to this, and any page to MAX_PIXELS.
FINE_PIXELS = 16e6
MAX_PIXELS = 64e6
# An image smaller than this share of the page is a logo or a stamp.
SCAN_SHARE = 0.02
PAGES_PER_OPENING = 16
INVISIBLE = raw.FPDF_TEXTRENDERMODE_INVISIBLE


class RenderedPdf:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._open()

    def __len__(self) -> int:
        return len(self._pdf)

    def page(self, index: int) -> closing[pdfium.PdfPage]:
        # PDFium keeps every object it has read, images included, until the document closes.
        if self._pages_loaded == PAGES_PER_OPENING:
            self._pdf.close()
            self._open()
        self._pages_loaded += 1
        return closing(self._pdf[index])

    def is_lossless(self, index: int) -> bool:
        return False  # A PDF page has no pixels of its own to keep.

    def pixels(self, index: int, *, colour: bool = True) -> Pixels:
        with damage_as_bad_file("PDF"), self.page(index) as page:
            scale = _scale(page)
            width, height = (max(1, round(side * scale)) for side in page.get_size())
            image = np.full((height, width, 3), 255, np.uint8)
            bitmap = raw.FPDFBitmap_CreateEx(
                width, height, raw.FPDFBitmap_BGR, image.ctypes.data, 3 * width
            )
            flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
            raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags)
            raw.FPDFBitmap_Destroy(bitmap)
        return drop_unused_colour(image)

    def _open(self) -> None:
        self._pages_loaded = 0
        try:
            self._pdf = pdfium.PdfDocument(self._file)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise BadFile("The PDF needs a password. Save a copy without one.") from error
            raise BadFile("The PDF is damaged or incomplete.") from error


def _scale(page: pdfium.PdfPage) -> float:
    """A scan is rendered pixel for pixel, so it reads as its image would. Drawing gets 200 dpi."""
    width, height = page.get_size()
    area = width * height
    scales = {_scale_wanted(item, matrix, area) for item, matrix in _items(page)} - {0}
    scale = max(scales, default=DRAWING_SCALE)
    fine = max(FINE_SCALE, math.sqrt(FINE_PIXELS / area))
    return min(scale, fine, math.sqrt(MAX_PIXELS / area), limits.MAX_SIDE / max(width, height))


def _scale_wanted(item: pdfium.PdfObject, form: pdfium.PdfMatrix, page_area: float) -> float:
    if item.type == raw.FPDF_PAGEOBJ_TEXT and raw.FPDFTextObj_GetTextRenderMode(item) == INVISIBLE:
        return 0
    if isinstance(item, pdfium.PdfImage):
        columns, rows = item.get_px_size()
        limits.check_image_size(columns, rows)
        matrix = item.get_matrix().multiply(form)
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if across * down >= SCAN_SHARE * page_area:
            return max(columns / across, rows / down)
    return DRAWING_SCALE


def _items(page: pdfium.PdfPage) -> Iterator[tuple[pdfium.PdfObject, pdfium.PdfMatrix]]:
    """Everything drawn, with the matrix of the forms it sits in."""
    matrices = {0: pdfium.PdfMatrix()}
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            matrices[item.level + 1] = item.get_matrix().multiply(matrices[item.level])
        else:
            yield item, matrices[item.level]

"""PDF pages as pixels. PDFium is not thread-safe: use one document per process."""

import math
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from ocr_bridge.errors import BadFile
from ocr_bridge.imaging.codec import damage_as_bad_file
from ocr_bridge.imaging.pixels import Pixels


class RenderedPdf:
    def __init__(self, file: BinaryIO) -> None:
        try:
            self.pdf = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise BadFile("The PDF needs a password.") from error
            raise BadFile("The PDF is damaged or incomplete.") from error

    def __len__(self) -> int:
        return len(self.pdf)

    def pixels(self, index: int) -> Pixels:
        with damage_as_bad_file("PDF"):
            page = self.pdf[index]
            scale = min(200 / 72, math.sqrt(30e6 / math.prod(page.get_size())))
            return np.array(page.render(scale, rev_byteorder=True).to_numpy()[..., :3])

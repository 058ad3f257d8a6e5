"""Between the pixels of an upright page and the coordinates of its PDF page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pypdfium2 as pdfium
from pikepdf import Matrix

from ocr_bridge.page import Page, Point, Quad, quad_of

# Left, bottom, right, top.
Rectangle = tuple[float, float, float, float]

# From the unit square as stored to the same square turned clockwise.
TURNS = {
    0: Matrix(),
    90: Matrix(0, -1, 1, 0, 0, 1),
    180: Matrix(-1, 0, 0, -1, 1, 1),
    270: Matrix(0, 1, -1, 0, 1, 0),
}


@dataclass(frozen=True)
class Placement:
    """`page` shows the `box` of a PDF page, turned clockwise by `rotation`."""

    page: Page
    box: Rectangle
    rotation: int

    @classmethod
    def on(cls, shown: pdfium.PdfPage, page: Page) -> Self:
        """The box and the turn come from PDFium, since it made the pixels that were read."""
        return cls(page, shown.get_bbox(), (shown.get_rotation() + page.rotation) % 360)

    @cached_property
    def matrix(self) -> Matrix:
        """From pixels, with y running up as in a PDF, to the PDF page."""
        left, bottom, right, top = self.box
        to_unit_square = Matrix().scaled(1 / self.page.width, 1 / self.page.height)
        to_box = Matrix(right - left, 0, 0, top - bottom, left, bottom)
        return to_unit_square @ TURNS[-self.rotation % 360] @ to_box

    def to_pdf(self, point: Point) -> Point:
        return self.matrix.transform((point[0], self.page.height - point[1]))

    def to_pixels(self, point: Point) -> Point:
        x, y = self._inverse.transform(point)
        return round(x, 1), round(self.page.height - y, 1)

    def quad(self, box: Rectangle) -> Quad:
        """A rectangle of the PDF page as a level box in pixels."""
        (left, right), (top, bottom) = map(
            sorted, zip(self.to_pixels(box[:2]), self.to_pixels(box[2:]), strict=True)
        )
        return quad_of(left, top, right, bottom)

    @cached_property
    def _inverse(self) -> Matrix:
        # Not `Matrix.inverse()`: some versions of pikepdf get its shift wrong.
        return Matrix(*np.linalg.inv(np.array(self.matrix))[:, :2].ravel().tolist())

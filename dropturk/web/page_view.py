"""A page's image with its words laid over it, as the `page_view.html` component draws it."""

from dataclasses import dataclass

from django.db.models.fields.files import FieldFile
from django.http import HttpResponse

from ocr_bridge import imaging
from ocr_bridge.page import Quad


@dataclass(frozen=True, slots=True)
class Mark:
    # None for a mark that cannot be chosen.
    key: int | None
    text: str
    quad: Quad
    # A class of `page_view.css`, such as "hit", "doubtful" or "removed", or none.
    tone: str = ""
    can_restore: bool = False

    @property
    def transform(self) -> str:
        """Moves a unit square onto the word, however it slants."""
        (x, y), (right_x, right_y), _, (down_x, down_y) = self.quad
        terms = (right_x - x, right_y - y, down_x - x, down_y - y, x, y)
        return f"matrix({' '.join(f'{term:.1f}' for term in terms)})"


def image_response(image: FieldFile) -> HttpResponse:
    with image.open("rb") as stored:
        content = stored.read()
    return HttpResponse(content, content_type=imaging.media_type(content))

"""From a file to upright pages, words and a PDF, with every untrusted byte decoded in the jail.

Importing this loads no image or model library: the jail's process does that.
"""

from collections.abc import Iterable

from ocr_bridge.page import Quad
from ocr_bridge.pipeline.archives import unpack
from ocr_bridge.pipeline.reader import Reader
from ocr_bridge.pipeline.results import CutPage, Member
from ocr_bridge.pipeline.tools import (
    clean_image,
    image_cleaner,
    searchable_pdf,
)

__all__ = [
    "CutPage",
    "Member",
    "Reader",
    "clean_image",
    "cut_crops",
    "image_cleaner",
    "searchable_pdf",
    "turn_crop",
    "unpack",
]

PNG = b"\x89PNG"


def cut_crops(image: bytes, quads: Iterable[Quad]) -> list[bytes]:
    """Cut from a page that `Reader.cut` encoded. Not for uploads: this runs outside the jail."""
    from ocr_bridge import imaging

    return imaging.encode_crops(imaging.decode(image), quads, lossless=image.startswith(PNG))


def turn_crop(image: bytes, degrees: int) -> bytes:
    """Turn a crop that this library encoded, clockwise."""
    from ocr_bridge import imaging

    return imaging.encode(
        imaging.turn(imaging.decode(image), degrees), lossless=image.startswith(PNG)
    )

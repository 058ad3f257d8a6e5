"""A file as a sequence of pages, told apart by content and never by name."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

from PIL import Image

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging import codec
from ocr_bridge.imaging.modes import upright_pixels
from ocr_bridge.imaging.pixels import Pixels

NEW_SUBFILE_TYPE = 254
THUMBNAIL_OR_MASK = 0b101
LOSSY = {"JPEG", "MPO", "HEIF", "AVIF"}


class Document(Protocol):
    def __len__(self) -> int: ...

    def is_lossless(self, index: int) -> bool:
        """Whether the file holds the page's exact pixels, which a JPEG of it would change."""

    def pixels(self, index: int, *, colour: bool = True) -> Pixels:
        """The page as a viewer shows it, with EXIF or `/Rotate` applied.

        Without `colour` it may come in grey, where that is quicker.
        """


class Pictures:
    """An image file. Only a TIFF has pages: other formats' extra frames are previews or video."""

    def __init__(self, file: BinaryIO, kind: str) -> None:
        # Pillow does not tell a lossless WebP from the usual kind, but its first chunk does.
        self._is_lossy_webp = kind == "image/webp" and not codec.is_lossless_webp(file)
        file.seek(0)
        with codec.damage_as_bad_file("image"):
            self._picture = codec.open_picture(file, kind)
            self._frames = self._tiff_pages() if kind == "image/tiff" else [self._picture.tell()]

    def __len__(self) -> int:
        return len(self._frames)

    def picture(self, index: int) -> Image.Image:
        self._picture.seek(self._frames[index])
        return self._picture

    def is_lossless(self, index: int) -> bool:
        picture = self.picture(index)
        has_jpeg_inside = "jpeg" in str(picture.info.get("compression"))
        return not (picture.format in LOSSY or has_jpeg_inside or self._is_lossy_webp)

    def pixels(self, index: int, *, colour: bool = True) -> Pixels:
        with codec.damage_as_bad_file("image"):
            picture = self.picture(index)
            if not colour:
                picture.draft("L", None)  # A JPEG's brightness alone decodes four times as fast.
            return upright_pixels(picture)

    def _tiff_pages(self) -> list[int]:
        pages = []
        for frame in range(2 * limits.MAX_PAGES + 1):
            try:
                self._picture.seek(frame)
            except EOFError:
                break
            if not self._picture.getexif().get(NEW_SUBFILE_TYPE, 0) & THUMBNAIL_OR_MASK:
                pages.append(frame)
        return pages or [0]


def kind_of(file: BinaryIO) -> str:
    file.seek(0)
    head = file.read(codec.SIGNATURE_BYTES)
    file.seek(0)
    return codec.media_type(head)


def open_document(file: BinaryIO) -> Document:
    kind = kind_of(file)
    document: Document
    if kind == codec.PDF:
        from ocr_bridge.imaging.render import RenderedPdf

        document = RenderedPdf(file)
    elif kind.startswith("image/") or kind == codec.INKML:
        document = Pictures(file, kind)
    elif kind == codec.ZIP:
        raise BadFile("This is a zip archive or an office document, not an image or a PDF.")
    else:
        raise BadFile(
            "This is not a PDF or a JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image, or InkML."
        )
    limits.check_page_count(len(document))
    return document


def load_pages(path: Path | str) -> Iterator[Pixels]:
    """Decode a file's pages one at a time, in this process. `pipeline` does it in the jail."""
    with limits.open_file(path) as file:
        document = open_document(file)
        for index in range(len(document)):
            yield document.pixels(index)

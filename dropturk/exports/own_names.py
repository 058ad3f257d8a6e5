"""Giving a page's image the name it was uploaded with, for tools that match pages by name."""

import io
import re
from collections import Counter
from pathlib import PurePosixPath

from django.db.models import QuerySet
from PIL import Image

from dropturk.datasets.models import Document, Page
from ocr_bridge.formats.records import ExportPage, page_stem

ENCODINGS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF"}
# What Windows or a path forbids, and what would hide the file or pass for a command's option.
UNSAFE = re.compile(r'[<>:"\\|?*]|^[-.~ ]')
LONGEST_STEM_BYTES = 200


class OwnNames:
    def __init__(self, documents: QuerySet[Document]) -> None:
        names = documents.filter(kind=Document.Kind.PAGES).values_list("name", flat=True)
        self._uses = Counter(_safe_stem(name).casefold() for name in names.iterator())

    def give(self, out: ExportPage, page: Page) -> None:
        """Only a page that is still the whole of its file, the same way up, can have its name.

        Any other has its number added, since boxes made on it would not fit that file.
        """
        stem, suffix = _safe_stem(page.document.name), PurePosixPath(page.document.name).suffix
        wanted, stored = ENCODINGS.get(suffix.lower()), ENCODINGS[out.suffix]
        is_the_file = wanted and page.document.page_count == 1 and not page.rotation
        if not is_the_file or self._uses[stem.casefold()] > 1:
            out.own_stem = f"{stem}_{page_stem(out.id)}"
            return
        out.own_stem, out.suffix = stem, suffix
        if wanted and wanted != stored:
            out.image = converted(out.image, wanted)


def converted(image: bytes, encoding: str) -> bytes:
    """A stored image in another of Pillow's formats."""
    options = {"compress_level": 1, "compression": "tiff_adobe_deflate", "quality": 100}
    if encoding != "JPEG":
        del options["quality"]
    Image.open(io.BytesIO(image)).save(file := io.BytesIO(), encoding, **options)
    return file.getvalue()


def _safe_stem(name: str) -> str:
    stem = UNSAFE.sub("_", PurePosixPath(name).stem)
    return stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore") or "_"

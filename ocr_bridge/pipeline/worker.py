"""What runs inside the jail. Only here are untrusted bytes parsed."""

import importlib
import io
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageDraw

from ocr_bridge import engines, imaging
from ocr_bridge.engines.protocol import Engine
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging.files import Pictures
from ocr_bridge.jail import UNTRUSTED_MARK
from ocr_bridge.layout.arrange import arrange
from ocr_bridge.page import Page, Reading, Word
from ocr_bridge.pdf.report import PdfEvent
from ocr_bridge.pipeline import zips
from ocr_bridge.pipeline.results import CutPage, ZipChunk

DECODERS = ("pillow_heif", "ocr_bridge.imaging.inkml", "ocr_bridge.imaging.render")
# Full confidence is kept for what a person typed.
MAX_CONFIDENCE = 0.9999

Merge = Callable[[Page], Page]


class Tools:
    """The work that needs no engine."""

    def __init__(self, preload: bool) -> None:
        if preload:
            _preload(*DECODERS, "ocr_bridge.pdf.writer")
            importlib.import_module("ocr_bridge.pdf.font").truetype()

    def count_pages(self, file: BinaryIO) -> int:
        return len(imaging.open_document(file))

    def clean_image(self, file: BinaryIO) -> bytes:
        document = imaging.open_document(file)
        return imaging.encode(document.pixels(0), lossless=document.is_lossless(0))

    def write_pdf(
        self, file: BinaryIO, out: BinaryIO, pages: list[Page], pdfa: bool
    ) -> Iterator[PdfEvent]:
        from ocr_bridge.pdf import writer

        return writer.write(file, pages, out, pdfa)

    def is_someone_elses_pdf(self, file: BinaryIO) -> bool:
        from ocr_bridge.pdf import writer

        return writer.is_someone_elses(file)

    def unzipped_size(self, file: BinaryIO) -> int:
        return zips.declared_size(file)

    def unzip(self, file: BinaryIO) -> Iterator[ZipChunk]:
        return zips.members(file)


class Worker(Tools):
    def __init__(self, engine: str, model: str | None, preload: bool) -> None:
        self._name, self._folder = engine, Path(model) if model else None
        if preload:
            _preload(*DECODERS, "ocr_bridge.pdf.merging")
        if self._folder and (self._folder / UNTRUSTED_MARK).exists():
            # This process has no walls, so each child loads the model for itself.
            _preload("onnxruntime", "ocr_bridge.engines.native")
            self.jail_needs = {"readable": (str(self._folder),)}
            return
        self.jail_needs = getattr(self._engine, "jail_needs", {})
        if preload:
            self._warm_up()

    @cached_property
    def _engine(self) -> Engine:
        return engines.load(self._name, self._folder)

    @property
    def _reads_colour(self) -> bool:
        return getattr(self._engine, "reads_colour", False)

    def _warm_up(self) -> None:
        """Libraries set much up on first use, which every child would repeat."""
        sample = Image.new("RGB", (160, 40), "ivory")
        ImageDraw.Draw(sample).text((8, 8), "Total 12.50", "black", font_size=20)
        for kind in "JPEG", "PNG":
            sample.save(file := io.BytesIO(), kind)
            list(self.cut(file, first_page=1, crops=True))

    def read(self, file: BinaryIO, numbers: list[int]) -> Iterator[Page]:
        document, merge = _open(file)
        for number in numbers:
            yield self._read_page(document, merge, number, self._reads_colour)[0]

    def cut(self, file: BinaryIO, first_page: int, crops: bool) -> Iterator[CutPage]:
        document, merge = _open(file)
        for number in range(first_page, len(document) + 1):
            page, image = self._read_page(document, merge, number, colour=True)
            image = imaging.turn(image, page.rotation)
            quads = [word.quad for word in page.words] if crops else []
            lossless = document.is_lossless(number - 1)
            cuts = tuple(imaging.encode_crops(image, quads, lossless=lossless))
            yield CutPage(page, len(document), imaging.encode(image, lossless=lossless), cuts)

    def recognize(self, crops: list[bytes]) -> list[Reading]:
        readings = self._engine.recognize([imaging.decode(crop) for crop in crops])
        return [Reading(_text(each.text), _confidence(each.confidence)) for each in readings]

    def _read_page(
        self, document: imaging.Document, merge: Merge, number: int, colour: bool
    ) -> tuple[Page, imaging.Pixels]:
        try:
            image = document.pixels(number - 1, colour=colour)
        except BadFile as error:
            raise BadFile(f"Page {number}: {error}" if len(document) > 1 else str(error)) from error
        page = self._engine.read(image)
        words = tuple(word for word in map(_plain, page.words) if word.text.strip())
        page = merge(replace(page, words=words, number=number))
        if page.words != words or not getattr(self._engine, "arranges_words", False):
            page = arrange(page, imaging.turn(image, page.rotation))
        return page, image


def _open(file: BinaryIO) -> tuple[imaging.Document, Merge]:
    """The document, and what gives a page's reading the words that the file itself holds."""
    document = imaging.open_document(file)
    if isinstance(document, Pictures):
        return document, lambda page: page
    from ocr_bridge.pdf.merging import OwnText

    return document, OwnText(file, document).merged_into  # type: ignore[arg-type]


def _plain(word: Word) -> Word:
    """Engines may leave NumPy scalars in a word, and only built-in types cross the wall."""
    a, b, c, d = ((round(float(x), 1), round(float(y), 1)) for x, y in word.quad)
    return Word(_text(word.text), (a, b, c, d), _confidence(word.confidence), int(word.line))


def _text(text: str) -> str:
    return unicodedata.normalize("NFC", str(text))


def _confidence(value: float) -> float:
    return min(round(float(value), 4), MAX_CONFIDENCE)


def _preload(*modules: str) -> None:
    """Import before the fork, or every child would pay for it."""
    Image.init()
    for module in modules:
        if find_spec(module):  # The HEIC decoder is an optional extra.
            importlib.import_module(module)

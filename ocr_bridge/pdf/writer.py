"""Putting the hidden layer on each page of the original."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

import pikepdf
from pikepdf import Dictionary, Matrix, Name

from ocr_bridge.errors import BadFile
from ocr_bridge.imaging import codec, open_document
from ocr_bridge.imaging.files import Pictures, kind_of
from ocr_bridge.imaging.render import RenderedPdf
from ocr_bridge.page import Page, Word
from ocr_bridge.pdf import layer, pictures
from ocr_bridge.pdf.existing import ExistingText, Rectangle
from ocr_bridge.pdf.font import HiddenFont

LAYER, MARK = "/OcrBridgeText", "/OcrBridge"
SURE = 0.8
# The AppendOnly flag, which signing sets.
HAS_SIGNATURES = 2


def write(file: BinaryIO, pages: Sequence[Page], out: BinaryIO) -> Iterator[bool]:
    """Write the file as a searchable PDF, yielding for each page whether it had text already.

    Pages are matched by number. The output is complete once the iterator is exhausted.
    """
    document = open_document(file)
    read = {page.number - 1: page for page in pages}
    with codec.damage_as_bad_file("file"):
        pdf = pikepdf.open(file) if isinstance(document, RenderedPdf) else pikepdf.new()
        if isinstance(document, RenderedPdf) and len(pdf.pages) != len(document):
            raise BadFile("The PDF's list of pages is damaged.")
    font = HiddenFont(pdf)
    for index in range(len(document)):
        if isinstance(document, Pictures):
            with codec.damage_as_bad_file("image"):
                pictures.add_page(pdf, file, document, index)
        if not font.has_room:
            font.embed()
            font = HiddenFont(pdf)
        had_text = False
        if page := read.get(index):
            rendered = document if isinstance(document, RenderedPdf) else None
            had_text = _add_words(pdf, page, rendered, font)
        yield had_text
    font.embed()
    pdf.Root[MARK] = True
    pdf.save(
        out,
        min_version="1.5",
        encryption=pdf.is_encrypted,
        deterministic_id=not pdf.is_encrypted,
        stream_decode_level=None if pdf.is_encrypted else pikepdf.StreamDecodeLevel.none,
        fix_metadata_version=False,
    )
    out.flush()


def is_someone_elses(file: BinaryIO) -> bool:
    """Whether this is a PDF that `write` did not make."""
    if kind_of(file) != codec.PDF:
        return False
    with suppress(pikepdf.PdfError, pikepdf.PasswordError), pikepdf.open(file) as pdf:
        return MARK not in pdf.Root
    return True


def is_signed(file: BinaryIO) -> bool:
    if kind_of(file) != codec.PDF:
        return False
    with codec.damage_as_bad_file("PDF"), pikepdf.open(file) as pdf:
        form = pdf.Root.get(Name.AcroForm) or Dictionary()
        return bool(int(form.get(Name.SigFlags, 0)) & HAS_SIGNATURES)


def _add_words(
    pdf: pikepdf.Pdf, page: Page, rendered: RenderedPdf | None, font: HiddenFont
) -> bool:
    target = pdf.pages[page.number - 1]
    words: Sequence[Word] = page.words
    if rendered is None:
        width, height = map(float, list(target.mediabox)[2:])
        rotation = page.rotation
        to_page = _matrix(page, (0, 0, width, height), rotation)
    else:
        # The box and the turn come from PDFium, since it made the pixels that were read.
        with rendered.page(page.number - 1) as shown:
            rotation = (shown.get_rotation() + page.rotation) % 360
            to_page = _matrix(page, shown.get_bbox(), rotation)
            flipped = Matrix(1, 0, 0, -1, 0, page.height) @ to_page
            existing = ExistingText(shown, target, flipped, ours=LAYER in _forms(target))
        words = [word for word in words if not existing.holds(word)]
    if had_text := len(words) < len(page.words) / 2:
        # What is left on a page that has its text is mostly bullets and rules, misread.
        words = list(filter(_is_sure, words))
    elif page.rotation:
        target.obj.Rotate = rotation
    if words or LAYER in _forms(target):
        form = pdf.make_stream(
            layer.draw(words, page.height, font),
            Type=Name.XObject,
            Subtype=Name.Form,
            BBox=[0, 0, page.width, page.height],
            Matrix=to_page.as_array(),
            Resources=Dictionary(Font=Dictionary({layer.FONT_KEY: font.reference})),
        )
        _graft(target, form)
    return had_text


def _is_sure(word: Word) -> bool:
    return word.confidence >= 1 or (
        word.confidence >= SURE and sum(map(str.isalnum, word.text)) > 1
    )


def _matrix(page: Page, box: Rectangle, rotation: int) -> Matrix:
    """From the upright page's pixels to the visible box of a page that is shown turned."""
    left, bottom, right, top = box
    to_unit_square = Matrix().scaled(1 / page.width, 1 / page.height)
    to_box = Matrix(right - left, 0, 0, top - bottom, left, bottom)
    return to_unit_square @ pictures.TURNS[-rotation % 360] @ to_box


def _forms(page: pikepdf.Page) -> dict[str, pikepdf.Object]:
    return dict(page.resources.get(Name.XObject, Dictionary()).items())


def _graft(page: pikepdf.Page, form: pikepdf.Stream) -> None:
    forms = _forms(page)
    if LAYER not in forms:
        # First on the page, where nothing that the original leaves unbalanced can move it.
        page.contents_add(f"q {LAYER} Do Q\n".encode(), prepend=True)
    # Pages often share their resources, so this one gets a copy.
    resources = dict(page.resources.items()) | {"/XObject": Dictionary(forms | {LAYER: form})}
    page.obj.Resources = Dictionary(resources)

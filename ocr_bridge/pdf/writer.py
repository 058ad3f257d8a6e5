"""Putting the hidden layer on each page of the original."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

import pikepdf
from pikepdf import Dictionary, Name

from ocr_bridge.errors import BadFile
from ocr_bridge.imaging import codec, open_document
from ocr_bridge.imaging.files import Pictures, kind_of
from ocr_bridge.imaging.render import RenderedPdf
from ocr_bridge.page import Page, Word
from ocr_bridge.pdf import corrections, existing, layer, pictures
from ocr_bridge.pdf.existing import WordIndex
from ocr_bridge.pdf.font import HiddenFont
from ocr_bridge.pdf.hidden import with_xobjects, xobjects_of
from ocr_bridge.pdf.layer import LAYER
from ocr_bridge.pdf.placement import Placement
from ocr_bridge.pdf.report import Note, PageWritten

MARK = "/OcrBridge"
SURE = 0.8
WIDGET_KEYS = {"/T", "/TU", "/Ff", "/DA", "/DR", "/MK", "/H", "/Parent"}
SIGNATURE_LOST = "The digital signature is valid only in the original, so keep that too."
CLAIM_LOST = "The original says that it is PDF/A. The copy did not pass the check, so it does not."


def write(
    file: BinaryIO, pages: Sequence[Page], out: BinaryIO, pdfa: bool = False
) -> Iterator[PageWritten | Note]:
    """Write the file as a searchable PDF. The output is complete once the iterator is exhausted.

    Pages are matched by number. A word without text is one that a person removed.
    """
    document = open_document(file)
    rendered = document if isinstance(document, RenderedPdf) else None
    read = {page.number: page for page in pages}
    with codec.damage_as_bad_file("file"):
        pdf = pikepdf.open(file) if rendered else pikepdf.new()
        if rendered and len(pdf.pages) != len(document):
            raise BadFile("The PDF's list of pages is damaged.")
    layers = _Layers(pdf, rendered)
    for number in range(1, len(document) + 1):
        if isinstance(document, Pictures):
            with codec.damage_as_bad_file("image"):
                pictures.add_page(pdf, file, document, number - 1)
        yield layers.add(read[number]) if number in read else PageWritten(number)
    layers.finish()
    if rendered and not layers.has_changed and not pdfa:
        # With nothing to add, the very same bytes keep their signature and all that they claim.
        file.seek(0)
        shutil.copyfileobj(file, out)
    else:
        yield from _save(pdf, out, pdfa)
    out.flush()


def is_someone_elses(file: BinaryIO) -> bool:
    """Whether this is a PDF that `write` did not make."""
    if kind_of(file) != codec.PDF:
        return False
    with suppress(pikepdf.PdfError, pikepdf.PasswordError), pikepdf.open(file) as pdf:
        return MARK not in pdf.docinfo and MARK not in pdf.Root
    return True


def _save(pdf: pikepdf.Pdf, out: BinaryIO, pdfa: bool) -> Iterator[Note]:
    if (
        MARK in pdf.Root
    ):  # Version 0.1.0 put it there, where the PDF/A validator allows no such key.
        del pdf.Root[MARK]
    pdf.docinfo[MARK] = "Searchable"
    if _remove_signatures(pdf):
        yield Note(SIGNATURE_LOST)
    if pdfa or Name.Metadata in pdf.Root:
        from ocr_bridge.pdf import archival  # Its validator is slow to import.

        if pdfa:
            yield from archival.save(pdf, out)
            return
        claim = pdf.open_metadata().pdfa_status
        if claim and archival.save_if_still_conforming(pdf, claim[0], out):
            return
        archival.withdraw_claims(pdf)
        if claim:
            yield Note(CLAIM_LOST)
    pdf.save(
        out,
        min_version="1.5",
        encryption=pdf.is_encrypted,
        deterministic_id=not pdf.is_encrypted,
        stream_decode_level=None if pdf.is_encrypted else pikepdf.StreamDecodeLevel.none,
        fix_metadata_version=False,
    )


def _remove_signatures(pdf: pikepdf.Pdf) -> bool:
    """Return whether there were any. Left in place, they would make viewers warn of a forgery."""
    form = pdf.acroform
    fields = [field for field in form.fields if field.field_type == "/Sig"]
    if all(field.value is None for field in fields):
        return False
    widgets = [widget.obj for field in fields for widget in form.get_annotations_for_field(field)]
    form.disable_digital_signatures()
    for widget in widgets:
        widget.Subtype = Name.Stamp  # What the signer drew on the page stays there.
        for key in widget.keys() & WIDGET_KEYS:
            del widget[key]
    if Name.Perms in pdf.Root:
        del pdf.Root.Perms
    return True


class _Layers:
    """The hidden layers of one document, which share a font."""

    def __init__(self, pdf: pikepdf.Pdf, rendered: RenderedPdf | None) -> None:
        self._pdf, self._rendered = pdf, rendered
        self._font = HiddenFont(pdf)
        self.has_changed = False

    def add(self, page: Page) -> PageWritten:
        target = self._pdf.pages[page.number - 1]
        placement, visible, removed = self._clear(target, page)
        words = [word for n, word in enumerate(page.words) if n not in visible]
        if had_text := len(words) < len(page.words) / 2:
            # What is left on a page that has its text is mostly bullets and rules, misread.
            words = list(filter(_is_sure, words))
        elif page.rotation:
            target.obj.Rotate = placement.rotation
            self.has_changed = True
        if words or _has_layer(target):
            self._draw(target, [*words, *removed], placement)
        return PageWritten(page.number, tuple(sorted(visible)), had_text)

    def finish(self) -> None:
        self._font.embed()

    def _clear(self, target: pikepdf.Page, page: Page) -> tuple[Placement, set[int], list[Word]]:
        """Remove earlier hidden text.

        Return where the words go, the positions of those that the page shows as text, and the
        words that people removed from our earlier layer, which are to stay removed.
        """
        if self._rendered is None:
            width, height = map(float, list(target.mediabox)[2:])
            return Placement(page, (0, 0, width, height), page.rotation), set(), []
        with self._rendered.page(page.number - 1) as shown:
            placement = Placement.on(shown, page)
            held = existing.all_words(shown, placement)
        index = WordIndex(page.words)
        earlier = corrections.load(target, placement)
        removed = [word for word in earlier if not word.text and not index.covers(word)]
        words, had_hidden = existing.strip_to_visible(self._pdf, held, placement)
        self.has_changed |= had_hidden
        text = WordIndex([*words, *existing.typed_annotations(target, placement)])
        return placement, {n for n, word in enumerate(page.words) if text.covers(word)}, removed

    def _draw(self, target: pikepdf.Page, words: Sequence[Word], placement: Placement) -> None:
        if not self._font.has_room:
            self._font.embed()
            self._font = HiddenFont(self._pdf)
        page = placement.page
        text = layer.draw([word for word in words if word.text], page.height, self._font)
        form = self._pdf.make_stream(
            text + b"\n" + corrections.marks(words, placement),
            Type=Name.XObject,
            Subtype=Name.Form,
            BBox=[0, 0, page.width, page.height],
            Matrix=placement.matrix.as_array(),
            Resources=Dictionary(Font=Dictionary({layer.FONT_KEY: self._font.reference})),
        )
        if not _has_layer(target):
            # First on the page, where nothing that the original leaves unbalanced can move it.
            target.contents_add(f"q {LAYER} Do Q\n".encode(), prepend=True)
        target.obj.Resources = with_xobjects(target.resources, {LAYER: form})
        self.has_changed = True


def _is_sure(word: Word) -> bool:
    return word.confidence >= 1 or (
        word.confidence >= SURE and sum(map(str.isalnum, word.text)) > 1
    )


def _has_layer(page: pikepdf.Page) -> bool:
    return LAYER in xobjects_of(page.resources)

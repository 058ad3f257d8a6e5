"""Jailed work on one untrusted file that needs no engine."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO

from ocr_bridge.jail import Cell, Jail, SharedCell
from ocr_bridge.limits import open_file
from ocr_bridge.page import Page
from ocr_bridge.pdf.report import Note, PageWritten, PdfEvent
from ocr_bridge.pipeline.sources import Source, open_source


def new_cell() -> Cell:
    return _jail().cell()


@cache
def _jail() -> Jail:
    return Jail("ocr_bridge.pipeline.worker:Tools", preload=True)


def clean_image(path: Path | str) -> bytes:
    """A picture, or a document's first page, encoded again: upright and without metadata."""
    with image_cleaner() as clean:
        return clean(path)


@contextmanager
def image_cleaner() -> Iterator[Callable[[Path | str], bytes]]:
    """`clean_image` for the many pictures of one upload."""
    with closing(SharedCell(_jail())) as cell:

        def clean(path: Path | str) -> bytes:
            with open_file(path) as file:
                return cell().call("clean_image", bytes, file=file)

        yield clean


@dataclass
class PdfReport:
    """What became of each page, and sentences on what the copy lacks that the original has."""

    pages: list[PageWritten] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def write_pdf(
    cell: Cell, path: Source, pages: Sequence[Page], out: IO[bytes], *, pdfa: bool = False
) -> PdfReport:
    """Write the file as a searchable PDF to `out`, a real file open for reading and writing."""
    report = PdfReport()
    with open_source(path) as file:
        arguments = {"file": file, "out": out, "pages": list(pages), "pdfa": pdfa}
        for event in cell.stream("write_pdf", PdfEvent, **arguments):  # type: ignore[arg-type, var-annotated]
            if isinstance(event, Note):
                report.notes.append(event.text)
            else:
                report.pages.append(event)
    out.seek(0)
    return report


def searchable_pdf(path: Source, pages: Sequence[Page], *, pdfa: bool = False) -> bytes:
    """The file as a PDF with these words hidden on it, in place of any hidden there before."""
    with tempfile.TemporaryFile() as out, new_cell() as cell:
        write_pdf(cell, path, pages, out, pdfa=pdfa)
        return out.read()

"""Jailed work on one untrusted file that needs no engine."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from ocr_bridge.jail import Cell, Jail, SharedCell
from ocr_bridge.limits import open_file
from ocr_bridge.page import Page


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


def searchable_pdf(path: Path | str, pages: Sequence[Page]) -> bytes:
    """The file as a PDF with these words hidden on it, in place of any that we put there before."""
    with open_file(path) as file, tempfile.TemporaryFile() as out, new_cell() as cell:
        for _ in cell.stream("write_pdf", bool, file=file, out=out, pages=list(pages)):
            pass
        out.seek(0)
        return out.read()

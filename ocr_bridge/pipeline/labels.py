"""Uploaded label files and tables, parsed in the jail."""

import importlib
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO

from ocr_bridge.formats import Labels, readers, table
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.table import Columns, Row
from ocr_bridge.jail import Jail, SharedCell
from ocr_bridge.limits import open_file


@contextmanager
def label_reader(*, predictions: bool = False) -> Iterator[Callable[[Path, str], Labels]]:
    """Reads the files of one upload. Each is given as where it lies and the name it came with."""
    with closing(SharedCell(_jail())) as cell:

        def read(path: Path, name: str) -> Labels:
            with path.open("rb") as file:
                return cell().call("labels", Labels, file=file, name=name, predictions=predictions)

        yield read


@contextmanager
def strokes_reader() -> Iterator[Callable[[Path], bytes]]:
    """Gives an InkML file as it may be kept, and nothing for any other file."""
    with ExitStack() as stack:
        # Most uploads hold no ink, and so need not wait for this jail to start.
        shared_cell = cache(lambda: stack.enter_context(closing(SharedCell(_jail()))))

        def read(path: Path) -> bytes:
            if not is_ink(path):
                return b""
            cell = shared_cell()
            with open_file(path) as file:
                return cell().call("strokes", bytes, file=file)

        yield read


def is_ink(path: Path) -> bool:
    from ocr_bridge.imaging.codec import INKML  # OpenCV is slow to import
    from ocr_bridge.imaging.files import kind_of

    with open_file(path) as file:
        return kind_of(file) == INKML


def read_table(
    data: bytes, name: str, columns: Columns, optional: Columns, first_cell: str
) -> list[Row]:
    """As `table.read`. A table needs no header if a cell of its first row matches `first_cell`."""
    wanted = {"columns": columns, "optional": optional, "first_cell": first_cell}
    with _jail().cell() as cell:
        return cell.call("rows", list[Row], data=data, name=name, **wanted)


@cache
def _jail() -> Jail:
    return Jail(f"{__name__}:{Parser.__name__}")


class Parser:
    """What runs inside."""

    def __init__(self) -> None:
        for slow in "alto", "ink", "pagexml", "xlsx":
            importlib.import_module(f"ocr_bridge.formats.{slow}")

    def labels(self, file: BinaryIO, name: str, predictions: bool) -> Labels:
        return readers.read(Source.of(file, name), predictions=predictions)

    def strokes(self, file: BinaryIO) -> bytes:
        from ocr_bridge.formats import ink

        return ink.without_annotations(Source.of(file, "The InkML"))

    def rows(
        self, data: bytes, name: str, columns: Columns, optional: Columns, first_cell: str
    ) -> list[Row]:
        def is_data(cells: list[str]) -> bool:
            return bool(re.fullmatch(first_cell, cells[0].strip()))

        return table.read(Source(name, data), columns, optional=optional, is_data=is_data)

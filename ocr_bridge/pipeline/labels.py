"""Uploaded label files and tables, parsed in the jail."""

import importlib
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO

from ocr_bridge.formats import Labels, readers, table
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.table import Columns, Row
from ocr_bridge.jail import Jail, SharedCell


@contextmanager
def label_reader() -> Iterator[Callable[[Path, str], Labels]]:
    """Reads the files of one upload. Each is given as where it lies and the name it came with."""
    with closing(SharedCell(_jail())) as cell:

        def read(path: Path, name: str) -> Labels:
            with path.open("rb") as file:
                return cell().call("labels", Labels, file=file, name=name)

        yield read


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
        for slow in "alto", "pagexml", "xlsx":
            importlib.import_module(f"ocr_bridge.formats.{slow}")

    def labels(self, file: BinaryIO, name: str) -> Labels:
        return readers.read(Source.of(file, name))

    def rows(
        self, data: bytes, name: str, columns: Columns, optional: Columns, first_cell: str
    ) -> list[Row]:
        def is_data(cells: list[str]) -> bool:
            return bool(re.fullmatch(first_cell, cells[0].strip()))

        return table.read(Source(name, data), columns, optional=optional, is_data=is_data)

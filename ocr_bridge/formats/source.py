"""A file of labels or a table, as its name and its content."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import BinaryIO, Self

from ocr_bridge.errors import BadFile

MAX_BYTES = 256 * 2**20
# Parsed XML takes some ten times its size in memory.
MAX_MARKUP_BYTES = 64 * 2**20


def check_size(name: str, size: int) -> None:
    limit = MAX_MARKUP_BYTES if name.lower().endswith(".xml") else MAX_BYTES
    if size > limit:
        raise BadFile(f"{name} is larger than {limit >> 20} MB. Split it.")


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls.of(file, path.name)
        except OSError as error:
            raise BadFile(f"{path.name} cannot be read: {error.strerror}.") from error

    @classmethod
    def of(cls, file: BinaryIO, name: str) -> Self:
        check_size(name, os.fstat(file.fileno()).st_size)
        return cls(name, file.read())

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @cached_property
    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            where = self.where(self.data.count(b"\n", 0, error.start) + 1)
            raise BadFile(f"{where}: this is not UTF-8 text. Save it as UTF-8.") from error

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered, without the empty ones. Unlike in `splitlines`, only CR and LF end a line."""
        for number, line in enumerate(io.StringIO(self.text, newline=None), 1):
            if line.strip():
                yield number, line.removesuffix("\n")

    def where(self, line: int) -> str:
        return f"{self.name}, line {line}"

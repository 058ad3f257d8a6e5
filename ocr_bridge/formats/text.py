"""Text files and transcriptions, as every reader takes them."""

import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from ocr_bridge.errors import BadFile

T = TypeVar("T")

MAX_FILE_BYTES = 256 * 2**20
# Parsed XML takes some ten times its size in memory.
MAX_MARKUP_BYTES = 64 * 2**20


def clean(text: str) -> str:
    """A transcription is trimmed and NFC-normalised."""
    return unicodedata.normalize("NFC", text.strip())


def is_one_line(text: str) -> bool:
    return len(text.splitlines()) <= 1


def parse_json(text: str, shape: type[T], where: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadFile(f"{where}: {error}.") from error


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise BadFile(f"{path.name} is larger than {limit >> 20} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise BadFile(f"{path.name} cannot be read: {error.strerror}.") from error


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadFile(f"{name}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path.name)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not empty. Unlike `splitlines`, only CR and LF end a line."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            yield number, line.removesuffix("\n")

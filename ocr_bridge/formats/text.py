"""Transcriptions and JSON, as every reader takes them."""

import unicodedata
from typing import TypeVar

import msgspec

from ocr_bridge.errors import BadFile

T = TypeVar("T")
# In characters. A longer transcription is a phrase or a line.
LONGEST_WORD = 30


def clean(text: str) -> str:
    """A transcription is trimmed and NFC-normalised."""
    return unicodedata.normalize("NFC", text.strip())


def confidence_of(stated: object) -> float:
    """From 0 to 1, for a share or a percentage. A file that states none is taken on trust."""
    written = str(stated).replace(",", ".").strip()
    try:
        number = float(written.removesuffix("%"))
    except ValueError:
        return 1.0
    if not 0 <= number <= 100:
        return 1.0
    return number / 100 if number > 1 or written.endswith("%") else number


def is_one_line(text: str) -> bool:
    return len(text.splitlines()) <= 1


def parse_json(text: str, shape: type[T], where: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadFile(f"{where}: {error}.") from error

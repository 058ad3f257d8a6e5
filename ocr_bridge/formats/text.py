"""Transcriptions and JSON, as every reader takes them."""

import unicodedata
from typing import TypeVar

import msgspec

from ocr_bridge.errors import BadFile

T = TypeVar("T")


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

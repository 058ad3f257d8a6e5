"""Transcriptions and JSON, as every reader takes them."""

import unicodedata
from collections.abc import Iterable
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
    return confidences_of([stated])[0]


def confidences_of(column: Iterable[object]) -> list[float]:
    """The same for a column. Among rows that state one, a gap or a NaN is no reason for trust."""
    shares = list(map(_share, column))
    if all(share is None for share in shares):
        return [1.0] * len(shares)
    return [share or 0.0 for share in shares]


def _share(stated: object) -> float | None:
    written = unicodedata.normalize("NFKC", str(stated)).replace(",", ".").strip()
    try:
        number = float(written.removesuffix("%"))
    except ValueError:
        return None
    if not 0 <= number <= 100:
        return None
    return number / 100 if number > 1 or written.endswith("%") else number


def is_one_line(text: str) -> bool:
    return len(text.splitlines()) <= 1


def parse_json(text: str, shape: type[T], where: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadFile(f"{where}: {error}.") from error

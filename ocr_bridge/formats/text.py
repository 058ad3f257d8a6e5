"""Transcriptions and JSON, as every reader takes them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from ocr_bridge.errors import BadFile

T = TypeVar("T")
# In characters. A longer transcription is a phrase or a line.
LONGEST_WORD = 30
BYTE_OFFSET = re.compile(r" \(byte (\d+)\)$")


def clean(text: str) -> str:
    """A transcription is trimmed and NFC-normalised."""
    return unicodedata.normalize("NFC", text.strip())


def confidence_of(stated: object) -> float:
    """From 0 to 1, for a share or a percentage. A file that states none is taken on trust."""
    return confidences_of([stated])[0]


def confidences_of(column: Iterable[object]) -> list[float]:
    """The same for a column. Among rows that state one, a gap or a NaN is no reason for trust."""
    numbers = list(map(_number, column))
    stated = [number for number, _ in filter(None, numbers)]
    if not stated:
        return [1.0] * len(numbers)
    # Among percentages, 1 is one percent.
    in_percent = 2 * sum(number > 1 for number in stated) > len(stated)
    return [
        number / 100 if in_percent or has_sign or number > 1 else number
        for number, has_sign in (each or (0.0, False) for each in numbers)
    ]


def _number(stated: object) -> tuple[float, bool] | None:
    """From 0 to 100, and whether it has a percent sign."""
    written = unicodedata.normalize("NFKC", str(stated)).replace(",", ".").strip()
    try:
        number = float(written.removesuffix("%"))
    except ValueError:
        return None
    return (number, written.endswith("%")) if 0 <= number <= 100 else None


def is_one_line(text: str) -> bool:
    return len(text.splitlines()) <= 1


def parse_json(text: str, shape: type[T], where: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        if not text.strip():
            raise BadFile(f"{where} is empty.") from error
        if "\n" in text and (byte := BYTE_OFFSET.search(str(error))):
            line = text.encode().count(b"\n", 0, int(byte[1])) + 1
            raise BadFile(f"{where}, line {line}: {str(error)[: byte.start()]}.") from error
        raise BadFile(f"{where}: {error}.") from error

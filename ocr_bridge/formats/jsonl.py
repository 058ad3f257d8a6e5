"""JSON Lines: an object for each word. Also reads Hugging Face's `metadata.jsonl`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import ACROSS, enclosing, pixels
from ocr_bridge.formats.records import ExportCrop, ExportedFrom, LabelledCrop, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, confidences_of, parse_json
from ocr_bridge.page import Point, box_of

FILE = "labels.jsonl"


class Record(msgspec.Struct):
    """The fields that JSON Lines, CSV and Parquet share."""

    id: int
    image: str
    text: str
    flag: str
    split: str
    confidence: float
    origin: str
    document: str
    page: int
    group: str
    quad: list[tuple[int, int]]


class Fields(msgspec.Struct):
    """A row as it is read. Other people's tables may use our column names for anything."""

    text: str
    image: str = ""
    file_name: str = ""
    flag: str = ""
    group: str | int = ""
    id: Any = None
    document: Any = None
    origin: Any = None
    page: Any = None
    quad: Any = None
    confidence: Any = None
    score: Any = None
    file: Any = None

    def as_crop(self, where: str, confidence: float, in_table: bool) -> LabelledCrop:
        image = self.image or self.file_name or str(self.file or "")
        source = self._exported_from(in_table)
        if not image and not source:
            raise BadFile(f"{where}: no image is named.")
        text = clean(self.text)
        flag = "" if text else self.flag.lower()
        return LabelledCrop(Path(image), text, str(self.group), where, flag, source, confidence)

    def _exported_from(self, in_table: bool) -> ExportedFrom | None:
        if self.id is None or self.document is None or self.origin is None:
            return None
        try:
            fields = self.id, self.document, self.page or 1, self.quad or []
            key, document, page, quad = msgspec.convert(
                fields, tuple[int, str, int, list[Point]], strict=False
            )
            box = box_of(enclosing(quad, ACROSS)) if quad else None
        except (ValueError, OverflowError):
            return None
        return ExportedFrom(key, document, page, box, in_table)


def fields_of(row: dict[str, Any], where: str) -> Fields:
    """pandas writes an empty cell as null, and Hugging Face an image as an object with a path."""
    if isinstance(row.get("image"), dict):
        row["image"] = row["image"].get("path")
    stated = {key: value for key, value in row.items() if value is not None}
    if "text" in row:
        stated.setdefault("text", "")
    try:
        return msgspec.convert(stated, Fields)
    except msgspec.ValidationError as error:
        raise BadFile(f"{where}: {error}.") from error


def crops_of(rows: Sequence[tuple[str, Fields]], *, in_table: bool = False) -> list[LabelledCrop]:
    """A whole file's rows, each after its place in the file."""
    stated = (row.score if row.confidence is None else row.confidence for _, row in rows)
    return [
        row.as_crop(where, confidence, in_table)
        for (where, row), confidence in zip(rows, confidences_of(stated), strict=True)
    ]


def record(crop: ExportCrop, image: str) -> Record:
    return Record(
        crop.id,
        image,
        crop.text,
        crop.flag,
        crop.split,
        round(crop.confidence, 4),
        crop.origin,
        crop.document,
        crop.page,
        crop.group,
        pixels(crop.quad or ()),
    )


def records(crops: Iterable[ExportCrop], bundle: Bundle) -> Iterable[Record]:
    """A record for each crop. Its image, if it comes with one, goes into the bundle."""
    for crop in crops:
        path = f"{crop.split}/{crop.name}" if crop.image else ""
        if path:
            bundle.add(path, crop.image)
        yield record(crop, path)


def read(source: Source) -> Labels:
    lines = ((source.where(number), text) for number, text in source.lines())
    rows = [(at, fields_of(parse_json(text, dict, at), at)) for at, text in lines]
    return Labels(crops=crops_of(rows))


def write(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    file = bundle.open(FILE)
    for each in records(crops, bundle):
        file.write(msgspec.json.encode(each) + b"\n")


def write_by_split(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    """Each split stands alone in its folder, so that training cannot see the test words."""
    for crop in crops:
        bundle.add(f"{crop.split}/crops/{crop.name}", crop.image)
        line = msgspec.json.encode(record(crop, crop.name)) + b"\n"
        bundle.open(f"{crop.split}/crops/{FILE}").write(line)

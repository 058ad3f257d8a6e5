"""JSON Lines: an object for each word. Also reads Hugging Face's `metadata.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import pixels
from ocr_bridge.formats.records import ExportCrop, LabelledCrop, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, parse_json

FILE = "labels.jsonl"
BLANK = "blank"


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


class _Line(msgspec.Struct):
    text: str
    image: str = ""
    file_name: str = ""
    flag: str = ""
    group: str | int = ""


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


def add_crop(labels: Labels, image: str, text: str, flag: str, group: str, where: str) -> None:
    if not image:
        raise BadFile(f"{where}: no image is named.")
    if flag and flag != BLANK and not text:
        labels.skipped.append(f"{where}: marked {flag}.")
    else:
        labels.crops.append(LabelledCrop(Path(image), clean(text), group, where, flag == BLANK))


def read(source: Source) -> Labels:
    labels = Labels()
    for number, text in source.lines():
        where = source.where(number)
        line = parse_json(text, _Line, where)
        add_crop(labels, line.image or line.file_name, line.text, line.flag, str(line.group), where)
    return labels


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

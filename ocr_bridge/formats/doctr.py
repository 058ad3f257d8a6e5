"""docTR: each split is a folder of `images/` and a `labels.json` keyed by file name."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.json import encode

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import checked, corners, pixels
from ocr_bridge.formats.records import ExportCrop, ExportPage, LabelledCrop, LabelledPage, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, parse_json
from ocr_bridge.page import Point, Word


class _Detection(msgspec.Struct):
    # With several classes, the polygons are listed under each class's name.
    polygons: list[list[Point]] | dict[str, list[list[Point]]]


def read(source: Source) -> Labels:
    """Recognition labels, or detection labels, which are boxes with no text."""
    labels = Labels()
    for name, label in parse_json(source.text, dict[str, str | _Detection], source.name).items():
        image, where = Path("images", name), f"{source.name}, {name}"
        if isinstance(label, str):
            labels.crops.append(LabelledCrop(image, clean(label), where=source.name))
            continue
        classes = label.polygons.values() if isinstance(label.polygons, dict) else [label.polygons]
        try:
            quads = [corners(checked(polygon)) for polygons in classes for polygon in polygons]
        except ValueError as error:
            raise BadFile(f"{where}: {error}.") from error
        boxes = (Word("", quad, line=line) for line, quad in enumerate(quads))
        labels.pages.append(LabelledPage.of(image, boxes, where=where))
    return labels


def write_recognition(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    characters: set[str] = set()
    for crop in crops:
        _add(bundle, crop.split, crop, crop.text)
        characters.update(crop.text)
    # docTR stops at a character that is not in the vocabulary it was given.
    bundle.add("vocab.txt", "".join(sorted(characters)).encode())


def write_detection(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    for out in pages:
        label = {
            "img_dimensions": (out.page.height, out.page.width),
            "img_hash": hashlib.sha256(out.image).hexdigest(),
            "polygons": [pixels(word.quad) for word in out.page.words],
        }
        _add(bundle, out.folder, out, label)


def _add(bundle: Bundle, folder: str, out: ExportCrop | ExportPage, label: object) -> None:
    bundle.add(f"{folder}/images/{out.name}", out.image)
    bundle.append_json(f"{folder}/labels.json", encode(out.name) + b": " + encode(label), b"{}")

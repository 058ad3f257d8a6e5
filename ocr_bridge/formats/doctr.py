"""docTR: each split is a folder of `images/` and a `labels.json` keyed by file name."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from msgspec.json import encode

from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import pixels
from ocr_bridge.formats.records import ExportCrop, ExportPage, LabelledCrop, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, parse_json


def read(source: Source) -> Labels:
    """Recognition labels. Detection labels hold no text."""
    texts = parse_json(source.text, dict[str, str], source.name)
    crops = [LabelledCrop(Path("images", n), clean(t), where=source.name) for n, t in texts.items()]
    return Labels(crops=crops)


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

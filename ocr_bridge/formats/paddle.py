"""PaddleOCR: a line for each image, with its path, a tab, then its text or its boxes as JSON."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import checked, corners, pixels
from ocr_bridge.formats.icdar import IGNORED
from ocr_bridge.formats.records import ExportCrop, ExportPage, LabelledCrop, LabelledPage, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, confidence_of, parse_json
from ocr_bridge.page import Word

RECOGNITION = "rec_gt"
FIRST_LINE = re.compile(r"[^\t]+\.\w{3,4}\t")
BOXES = re.compile(r'\[\s*\{.*"transcription"')


class _Box(msgspec.Struct):
    transcription: str
    points: list[tuple[int | float, int | float]]
    difficult: bool = False
    score: float | msgspec.UnsetType = msgspec.UNSET


def read(source: Source) -> Labels:
    lines = [(source.where(n), *s.partition("\t")) for n, s in source.lines()]
    detection = any(BOXES.match(label) for *_, label in lines)
    labels = Labels()
    for where, image, tab, label in lines:
        if not tab:
            raise BadFile(f"{where}: expected an image's path, a tab and then its label.")
        if detection:
            words = _words(parse_json(label, list[_Box], where), where)
            labels.pages.append(
                LabelledPage.of(Path(image), words, marks_unreadable=True, where=where)
            )
        else:
            # Inference adds a score after the text, and multi-scale training a width and a height.
            text, *more = label.split("\t")
            confidence = confidence_of(more[0] if len(more) == 1 else None)
            labels.crops.append(
                LabelledCrop(Path(image), clean(text), where=where, confidence=confidence)
            )
    return labels


def _words(boxes: list[_Box], where: str) -> list[Word]:
    try:
        return [
            Word(
                "" if box.transcription == IGNORED else box.transcription,
                corners(checked(box.points)),
                confidence_of(box.score),
                line,
            )
            for line, box in enumerate(boxes)
        ]
    except ValueError as error:
        raise BadFile(f"{where}: {error}.") from error


def write_recognition(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    characters: set[str] = set()
    for crop in crops:
        path = f"{crop.split}/{crop.name}"
        bundle.add(path, crop.image)
        bundle.open(f"{RECOGNITION}_{crop.split}.txt").write(f"{path}\t{crop.text}\n".encode())
        characters.update(crop.text)
    # The trainer silently drops characters that its dictionary lacks. It adds the space itself.
    bundle.add("dict.txt", "".join(f"{c}\n" for c in sorted(characters - {" "})).encode())


def write_detection(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    for out in pages:
        boxes = [_Box(word.text or IGNORED, [*pixels(word.quad)]) for word in out.page.words]
        bundle.add(f"{out.folder}/{out.name}", out.image)
        # PPOCRLabel knows an image by its own folder and its name.
        key = f"{out.split}/{out.name}\t".encode()
        bundle.open(f"{out.folder}/Label.txt").write(key + msgspec.json.encode(boxes) + b"\n")
        # It saves only the pages listed here, and so would erase the labels of the others.
        bundle.open(f"{out.folder}/fileState.txt").write(key + b"1\n")

"""tesstrain and kraken: NAME.png beside NAME.gt.txt, which holds one line."""

from collections.abc import Iterable
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.records import ExportCrop, LabelledCrop, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean

SUFFIX = ".gt.txt"


def read(source: Source) -> Labels:
    lines = list(source.lines())
    if len(lines) > 1:
        raise BadFile(f"{source.where(lines[1][0])}: a {SUFFIX} file holds one line of text.")
    image = Path(source.name[: -len(SUFFIX)])
    return Labels(
        crops=[LabelledCrop(image, clean(lines[0][1]) if lines else "", where=source.name)]
    )


def write(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    for crop in crops:
        bundle.add(f"{crop.split}/{crop.name}", crop.image)
        bundle.add(f"{crop.split}/{crop.stem}{SUFFIX}", f"{crop.text}\n".encode())

"""tesstrain and kraken: NAME.png beside NAME.gt.txt, which holds one line."""

from collections.abc import Iterable
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.records import ExportCrop, LabelledCrop, Labels
from ocr_bridge.formats.text import clean, numbered_lines, read_text

SUFFIX = ".gt.txt"


def read(path: Path) -> Labels:
    lines = list(numbered_lines(read_text(path)))
    if len(lines) > 1:
        raise BadFile(f"{path.name}, line {lines[1][0]}: a {SUFFIX} file holds one line of text.")
    image = Path(path.name[: -len(SUFFIX)])
    return Labels(crops=[LabelledCrop(image, clean(lines[0][1]) if lines else "", where=path.name)])


def write(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    for crop in crops:
        bundle.add(f"{crop.split}/{crop.name}", crop.image)
        bundle.add(f"{crop.split}/{Path(crop.name).stem}{SUFFIX}", f"{crop.text}\n".encode())

"""Labelled data in the layouts that other tools read and write, one module for each."""

from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import table
from ocr_bridge.formats.records import LabelledCrop, LabelledPage, Labels
from ocr_bridge.formats.text import nfc, numbered_lines, read_text
from ocr_bridge.page import Word

__all__ = ["LabelledCrop", "LabelledPage", "Labels", "load"]


def load(path: Path | str) -> Labels:
    """The labelled pages and crops in a folder."""
    folder, labels = Path(path), Labels()
    if (listing := folder / "labels.tsv").exists():
        for row in table.read(
            listing, {"file": [], "text": []}, optional={"group": []}, headerless=True
        ):
            labels.crops.append(LabelledCrop(folder / row["file"], nfc(row["text"]), row["group"]))
    for image in sorted([*folder.glob("*.png"), *folder.glob("*.jpg")]):
        if (truth := image.with_suffix(".txt")).exists():
            words = []
            for _, line in numbered_lines(read_text(truth)):
                *corners, text = line.split(",", 8)
                a, b, c, d = zip(map(float, corners[::2]), map(float, corners[1::2]), strict=True)
                words.append(Word(nfc(text.strip()), (a, b, c, d)))
            labels.pages.append(LabelledPage(image, tuple(words)))
    if not labels.pages and not labels.crops:
        raise BadFile(f"{path} holds no labelled pages or crops.")
    return labels

"""Telling which format a file is in, and reading a folder of them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import doctr, icdar, jsonl, labelstudio, paddle, pairs, sheet, table
from ocr_bridge.formats.names import ImageIndex, is_image
from ocr_bridge.formats.records import LabelledCrop, LabelledPage, Labels, is_partial
from ocr_bridge.formats.text import numbered_lines, read_text

Labelled = TypeVar("Labelled", LabelledCrop, LabelledPage)

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".txt", ".json", ".jsonl", ".xml")
# Files that travel with labels and hold none.
COMPANIONS = {
    "card.json",
    "config.xml",
    "dict.txt",
    "filestate.txt",
    "mets.xml",
    "readme.md",
    "sha256sums",
    "sources.csv",
    "vocab.txt",
}


class NotLabels(BadFile):
    """The file is in no format of labels, as opposed to being in one and broken."""


def read(path: Path) -> Labels:
    """One file's labels, with each image named as the file names it, whether or not it exists."""
    name = path.name.lower()
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".xlsx" | ".xls":
            try:
                return sheet.read(path)
            except table.MissingColumn as error:
                raise NotLabels(error) from error
        case ".jsonl":
            return jsonl.read(path)
        case ".xml":
            return _read_xml(path)
        case ".json" if read_text(path).lstrip().startswith("["):
            return labelstudio.read(path)
        case ".json" if name == "labels.json":
            return doctr.read(path)
        case ".txt" if name.endswith(pairs.SUFFIX):
            return pairs.read(path)
        case ".txt":
            return _read_lines(path)
    raise NotLabels(f"{path.name} is not in a known format of labels.")


def _read_xml(path: Path) -> Labels:
    from ocr_bridge.formats import alto, markup, pagexml  # lxml is slow to import

    root = markup.parse(path)
    match root.tag.rpartition("}")[2]:
        case "PcGts":
            return pagexml.read(root, path)
        case "alto":
            return alto.read(root, path)
    raise NotLabels(f"{path.name} is neither PAGE nor ALTO.")


def _read_lines(path: Path) -> Labels:
    lines = [line for _, line in numbered_lines(read_text(path))]
    if lines and paddle.FIRST_LINE.match(lines[0]) and not icdar.FIRST_LINE.match(lines[0]):
        return paddle.read(path)
    if not lines or any(map(icdar.FIRST_LINE.match, lines)):
        return icdar.read(path)
    try:
        return sheet.read(path)  # Excel gives tab-separated text this extension.
    except table.MissingColumn as error:
        raise NotLabels(
            f"{path.name} is not ICDAR, PaddleOCR or a table of file and text."
        ) from error


def is_companion(path: Path) -> bool:
    return path.name.lower() in COMPANIONS


def holds_labels(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not is_companion(path)


def files_under(folder: Path) -> list[Path]:
    """In a fixed order, without hidden files or what macOS and Excel leave behind."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))]
    return files


def load(path: Path | str) -> Labels:
    """The labelled pages and crops in a folder or a label file, in any format that we read.

    Every image returned exists, and boxes are in its pixels. A broken label file raises `BadFile`.
    """
    path = Path(path)
    if not path.exists():
        raise BadFile(f"{path} does not exist.")
    finder = _Finder(path if path.is_dir() else path.parent)
    labels = Labels()
    for file in filter(holds_labels, finder.files) if path.is_dir() else [path]:
        try:
            found = read(file)
        except NotLabels as error:
            labels.skipped.append(str(error))
            continue
        labels.skipped += found.skipped
        labels.crops += finder.locate(found.crops, file.parent, labels.skipped)
        labels.pages += map(_settled, finder.locate(found.pages, file.parent, labels.skipped))
    labels.crops = _once_each(labels.crops)
    labels.pages = _once_each(labels.pages)
    if not labels.pages and not labels.crops:
        raise BadFile(" ".join([f"{path} holds no labelled pages or crops.", *labels.skipped[:1]]))
    return labels


@dataclass
class _Finder:
    """Takes an image's path as stated, and searches under `root` only if nothing is there."""

    root: Path

    @cached_property
    def files(self) -> list[Path]:
        return files_under(self.root)

    @cached_property
    def images(self) -> ImageIndex[Path]:
        return ImageIndex((file, file) for file in self.files if is_image(file))

    def locate(
        self, records: list[Labelled], folder: Path, skipped: list[str]
    ) -> Iterator[Labelled]:
        for record in records:
            image = folder / record.image
            try:
                if isinstance(record, LabelledPage) and record.number > 1:
                    raise BadFile(f"page {record.number} is not an image file of its own")
                if not (is_image(image) and os.path.isfile(image)):  # noqa: PTH113 (never raises)
                    image = self.images.find(record.image, folder)
                yield replace(record, image=image)
            except BadFile as error:
                skipped.append(f"{record.where}: {error}.")


def _settled(page: LabelledPage) -> LabelledPage:
    page = replace(page, group=page.image.stem, complete=not is_partial(page.image.absolute()))
    if page.size is None:
        return page
    from ocr_bridge import imaging  # OpenCV is slow to import

    height, width = next(imaging.load_pages(page.image)).shape[:2]
    return page.fitted(width, height)


def _once_each(records: list[Labelled]) -> list[Labelled]:
    """A page often comes as both PAGE and ALTO, and the first counts. A crop has one text."""
    kept: dict[Path, Labelled] = {}
    for record in records:
        first = kept.setdefault(record.image, record)
        if isinstance(first, LabelledCrop) and first.text != record.text:
            raise BadFile(
                f"{record.where}: {record.image.name} has another text at {first.where}. Keep one."
            )
    return list(kept.values())

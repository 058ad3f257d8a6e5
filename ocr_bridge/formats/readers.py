"""Telling which format a file of labels is in."""

from codecs import BOM_UTF8
from pathlib import Path, PurePath

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import (
    delimited,
    doctr,
    icdar,
    jsonl,
    labelstudio,
    paddle,
    pairs,
    parquet,
    sheet,
    table,
)
from ocr_bridge.formats.records import Labels
from ocr_bridge.formats.source import Source

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".txt", ".json", ".jsonl", ".xml", ".parquet")
# Files that travel with labels and hold none.
COMPANIONS = {
    "card.json",
    "dict.txt",
    "filestate.txt",
    "readme.md",
    "sha256sums",
    "sources.csv",
    "vocab.txt",
}
# The same among XML files, known by their root because a page may have any name: METS,
# Transkribus's metadata.xml and doc.xml, and Label Studio's configuration.
COMPANION_ROOTS = {"mets", "trpDocMetadata", "trpDoc", "View"}


class NotLabels(BadFile):
    """The file is in no format of labels, as opposed to being in one and broken."""


def read(source: Source | Path, *, predictions: bool = False) -> Labels:
    """One file's labels, with each image named as the file names it, whether or not it exists.

    `predictions` asks for a model's output where a file holds that beside people's work.
    """
    if isinstance(source, Path):
        source = Source.at(source)
    name = source.name.lower()
    # An empty .txt is a blank crop or a page without words.
    if not name.endswith(".txt") and not source.data.removeprefix(BOM_UTF8).strip():
        raise NotLabels(f"{source.name} is empty.")
    match PurePath(name).suffix:
        case ".csv" | ".tsv" | ".xlsx" | ".xls":
            try:
                return sheet.read(source)
            except table.MissingColumn as error:
                raise NotLabels(error) from error
        case ".jsonl":
            return jsonl.read(source)
        case ".parquet":
            return parquet.read(source)
        case ".xml":
            return _read_xml(source)
        case ".json" if source.text.lstrip().startswith("["):
            return labelstudio.read(source, predictions)
        case ".json" if name == "labels.json":
            return doctr.read(source)
        case ".txt" if name.endswith(pairs.SUFFIX):
            return pairs.read(source)
        case ".txt":
            return _read_lines(source)
    raise NotLabels(f"{source.name} is not in a known format of labels.")


def _read_xml(source: Source) -> Labels:
    from ocr_bridge.formats import alto, markup, pagexml  # lxml is slow to import
    from ocr_bridge.xml_tree import local_name

    root = markup.parse(source)
    match local_name(root):
        case "PcGts":
            return pagexml.read(root, source)
        case "alto":
            return alto.read(root, source)
        case tag if tag in COMPANION_ROOTS:
            return Labels(is_companion=True)
    raise NotLabels(f"{source.name} is neither PAGE nor ALTO.")


def _read_lines(source: Source) -> Labels:
    lines = [line for _, line in source.lines()]
    if lines and paddle.FIRST_LINE.match(lines[0]) and not icdar.FIRST_LINE.match(lines[0]):
        # Excel saves a table as such lines too, but with quotes that PaddleOCR takes for text.
        is_paddles = source.name.startswith(paddle.RECOGNITION)
        is_table = not is_paddles and delimited.has_spreadsheet_quoting(source)
        return sheet.read(source) if is_table else paddle.read(source)
    if not lines or any(map(icdar.FIRST_LINE.match, lines)):
        return icdar.read(source)
    try:
        return sheet.read(source)  # Excel gives tab-separated text this extension.
    except table.MissingColumn as error:
        raise NotLabels(
            f"{source.name} is not ICDAR, PaddleOCR or a table of file and text."
        ) from error


def is_companion(path: Path) -> bool:
    return path.name.lower() in COMPANIONS


def holds_labels(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not is_companion(path)

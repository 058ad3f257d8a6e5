"""Labels as a table of file and text: CSV, TSV or xlsx in, and CSV for spreadsheets out."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import astuple

from ocr_bridge.formats import jsonl, table
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.names import is_image
from ocr_bridge.formats.records import ExportCrop, Labels
from ocr_bridge.formats.source import Source

FILE = "labels.csv"
COLUMNS = {
    "file": ["file name", "image", "image name", "image file", "image path", "path", "crop", "img"],
    "text": [
        "transcription",
        "transcript",
        "label",
        "ground truth",
        "truth",
        "gt",
        "word",
        "words",
    ],
}
OPTIONAL = {"group": ["writer", "writer id"], "flag": [], "origin": []}


def read(source: Source) -> Labels:
    labels = Labels()
    for row in table.read(source, COLUMNS, optional=OPTIONAL, is_data=_names_image):
        # Only our own CSV has an origin, and only there is a leading apostrophe not text.
        text = table.unguard(row["text"]) if "origin" in row.cells else row["text"]
        where = source.where(row.line)
        jsonl.add_crop(labels, row["file"], text, row["flag"], row["group"], where)
    return labels


def _names_image(cells: list[str]) -> bool:
    return is_image(Path(cells[0].strip()))


def write(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    rows = (
        (*astuple(record)[:-1], " ".join(f"{x},{y}" for x, y in record.quad))
        for record in jsonl.records(crops, bundle)
    )
    bundle.open(FILE).writelines(table.csv_chunks(jsonl.Record.__struct_fields__, rows))

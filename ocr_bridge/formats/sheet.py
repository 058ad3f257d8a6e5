"""Labels as a table of file and text: CSV, TSV or xlsx in, and CSV for spreadsheets out."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import astuple

from ocr_bridge.formats import jsonl, reformatting, table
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
# Our own CSV has all of these, and they tell which crop each row was written from.
OURS = ("id", "document", "origin", "page", "quad")
OPTIONAL = {
    "group": ["writer", "writer id"],
    "flag": [],
    "confidence": ["score", "conf", "probability"],
    **{column: [] for column in OURS},
}


def read(source: Source) -> Labels:
    labels, rows = Labels(), []
    for row in table.read(source, COLUMNS, optional=OPTIONAL, is_data=_names_image):
        where = f"{source.name}, {row.place}"
        fields = jsonl.Fields(row["text"], row["file"], flag=row["flag"], group=row["group"])
        fields.confidence = row["confidence"]
        if "origin" in row.cells:
            # Only in our own CSV is a leading apostrophe a guard, and not text.
            fields.text, fields.document = map(table.unguard, (row["text"], row["document"]))
            fields.id, fields.origin, fields.page = row["id"], row["origin"], row["page"]
            if "id" not in row.cells and row["file"].isdecimal():
                # The download of a label search has the id under “crop”, and names no image.
                fields.id, fields.image = row["file"], ""
            fields.quad = [point.split(",") for point in row["quad"].split()]
        elif reformatting.is_lost(fields.text) and source.name.lower().endswith(".csv"):
            kind = "error" if fields.text in reformatting.FORMULA_ERRORS else "rounding"
            labels.skipped.append(
                f"{where}: {fields.text} is a spreadsheet's {kind}, so what was typed is lost. "
                "If the image really says that, give it in a TSV file."
            )
            continue
        rows.append((where, fields))
    labels.crops.extend(jsonl.crops_of(rows, in_table=True))
    return labels


def _names_image(cells: list[str]) -> bool:
    return is_image(Path(cells[0].strip()))


def write(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    rows = (
        (*astuple(record)[:-1], " ".join(f"{x},{y}" for x, y in record.quad))
        for record in jsonl.records(crops, bundle)
    )
    bundle.open(FILE).writelines(table.csv_chunks(jsonl.Record.__struct_fields__, rows))

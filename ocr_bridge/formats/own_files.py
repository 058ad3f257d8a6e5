"""Telling a file that an export wrote from one that a person made or saved."""

import re
import zipfile
from pathlib import Path

from ocr_bridge.formats import jsonl, table
from ocr_bridge.formats.answers import Answer
from ocr_bridge.formats.bundle import CHECKSUMS

FIELDS = jsonl.Record.__struct_fields__
JSON_VALUE = r'(?:[\d.]+|"(?:[^"\\]|\\.)*")'
# How each file that holds all of a format's labels begins.
OPENINGS = {
    ".csv": re.escape(next(table.csv_chunks(FIELDS, []))),
    ".json": re.escape(b'[\n{"data":{"ocr":"/data/local-files/?d='),
    ".jsonl": rb"\{" + ",".join(f'"{name}":{JSON_VALUE}' for name in FIELDS[:-1]).encode(),
    ".tsv": "\t".join(Answer._fields).encode() + b"\r\n",
}
LONGEST_OPENING = 65_536


def is_export(path: Path) -> bool:
    """`path` is named as a zip, or as one of the files in `OPENINGS`."""
    if opening := OPENINGS.get(path.suffix.lower()):
        with path.open("rb") as file:
            return bool(re.match(opening, file.read(LONGEST_OPENING)))
    try:
        with zipfile.ZipFile(path) as archive:
            return {CHECKSUMS, "card.json"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return False

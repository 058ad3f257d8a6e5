"""The fields of many scans in one file: CSV with a row for each line item, or JSON."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from dropturk.base.errors import Refused
from dropturk.jobs.models import Template
from dropturk.scans.field_values import is_doubtful, record_for
from dropturk.scans.models import Scan
from ocr_bridge.fields.records import Entry, Record
from ocr_bridge.fields.schema import USUAL
from ocr_bridge.formats.table import csv_chunks

MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}


def download(scans: QuerySet[Scan], form: str) -> StreamingHttpResponse:
    """A scan that has not been read is listed too, with its status and no values."""
    if not scans.exists():
        raise Refused("There are no scans to download.")
    scans = scans.select_related("field_template").order_by("pk")
    return StreamingHttpResponse(
        _csv(scans) if form == "csv" else _json(scans),
        content_type=MEDIA_TYPES[form],
        headers={"Content-Disposition": content_disposition_header(True, f"fields.{form}")},
    )


def summary(scan: Scan) -> dict[str, Any]:
    record = record_for(scan)
    return {
        "scan": scan.pk,
        "file": scan.name,
        "status": scan.status,
        "template": scan.field_template and scan.field_template.name,
        "record": record.plain(),
        "doubtful": _doubtful(record.all_entries()),
    }


def _json(scans: QuerySet[Scan]) -> Iterator[bytes]:
    yield b"["
    for number, scan in enumerate(scans.iterator()):
        yield (b",\n" if number else b"") + msgspec.json.encode(summary(scan))
    yield b"]\n"


def _csv(scans: QuerySet[Scan]) -> Iterator[bytes]:
    """The columns are those of every template among the scans."""
    used = Template.objects.filter(pk__in=scans.values("field_template")).order_by("-pk")
    schemas = [template.field_schema for template in used]
    schemas += [USUAL] * scans.filter(field_template=None).exists()
    names = list(dict.fromkeys(name for schema in schemas for name in schema.names))
    rows = (
        [scan.pk, scan.name, scan.status, *row]
        for scan in scans.iterator()
        for row in _rows(record_for(scan), names)
    )
    own = ["scan", "file", "status", "line", "doubtful"]
    # A field may be called "status" too.
    scan, file, status, line, doubtful = (f"scan_{name}" if name in names else name for name in own)
    return csv_chunks([scan, file, status, line, *names, doubtful], rows)


def _rows(record: Record, names: list[str]) -> Iterator[list[object]]:
    """The document's own fields are repeated on the row of each of its line items."""
    items = [
        {name: [entry] for item in side_by_side for name, entry in item.items()}
        for side_by_side in zip_longest(*record.groups.values(), fillvalue={})
    ]
    for number, item in enumerate(items or [{}], 1):
        entries = record.entries | item
        cells = [_cell(record, name, entries.get(name, [])) for name in names]
        doubtful = _doubtful([entry for found in entries.values() for entry in found])
        yield [number if items else "", *cells, ", ".join(doubtful)]


def _cell(record: Record, name: str, entries: list[Entry]) -> object:
    """A figure is written as a number, so that a spreadsheet can add it up, a negative one too."""
    field = record.schema.get(name)
    if field and field.type in ("amount", "number") and len(entries) == 1 and entries[0].value:
        return Decimal(entries[0].value)
    return "; ".join(entry.value or entry.text for entry in entries)


def _doubtful(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.lines[0].field for entry in entries if is_doubtful(entry)))

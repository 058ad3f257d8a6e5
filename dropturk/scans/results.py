"""The forms in which a scan can be taken away."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from django.http import FileResponse

from dropturk.base.errors import Refused
from dropturk.base.files import local_copy
from dropturk.base.work import Status
from dropturk.scans import field_values
from dropturk.scans.models import Scan
from ocr_bridge import pipeline
from ocr_bridge.errors import BadFile
from ocr_bridge.outputs import records
from ocr_bridge.outputs.catalogue import FORMATS, Format


@dataclass(frozen=True, slots=True)
class Result:
    label: str
    # None for the uploaded file, which keeps its own.
    suffix: str | None
    media_type: str
    # Raises `Refused` with the reason where the scan has no such result.
    open: Callable[[Scan], IO[bytes]]
    holds_only_tables: bool = False

    def content(self, scan: Scan) -> IO[bytes]:
        if self.suffix and scan.status != Status.DONE:
            raise Refused(scan.message or "This scan is still being read.")
        return self.open(scan)


def _as_pdfa(scan: Scan) -> IO[bytes]:
    """Made when asked for, from the PDF, which has the words already."""
    try:
        with local_copy(scan.pdf) as path:
            return io.BytesIO(pipeline.searchable_pdf(path, [], pdfa=True))
    except BadFile as error:
        raise Refused(str(error)) from error


def _as_json(scan: Scan) -> IO[bytes]:
    more: dict[str, Any] = {"model": str(scan.model), "fields": field_values.usual_fields(scan)}
    more["record"] = field_values.record_for(scan).plain()
    return io.BytesIO(records.dumps(scan.readings(), scan.name, **more))


def _written(form: Format, scan: Scan) -> IO[bytes]:
    pages = scan.readings()
    if form.holds_only_tables and not any(page.tables for page in pages):
        raise Refused("No table was found in this scan.")
    return io.BytesIO(form.dumps(pages, PurePosixPath(scan.name).name))


def _result(name: str, form: Format) -> Result:
    write = _as_json if name == "json" else partial(_written, form)
    return Result(form.label, form.suffix, form.media_type, write, form.holds_only_tables)


RESULTS = {
    "pdf": Result("PDF", ".pdf", "application/pdf", lambda scan: scan.pdf.open("rb")),
    "pdfa": Result("PDF/A", ".pdf", "application/pdf", _as_pdfa),
    **{name: _result(name, form) for name, form in FORMATS.items()},
    "original": Result("Original", None, "application/octet-stream", lambda s: s.file.open("rb")),
}


def download(scan: Scan, result: Result) -> FileResponse:
    name = PurePosixPath(scan.name)
    return FileResponse(
        result.content(scan),
        as_attachment=True,
        filename=name.stem + result.suffix if result.suffix else name.name,
        content_type=result.media_type,
    )

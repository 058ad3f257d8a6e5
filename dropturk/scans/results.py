"""The forms in which a finished scan can be taken away."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

import msgspec
from django.http import FileResponse

from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.scans.models import Scan
from ocr_bridge.outputs import alto, hocr


@dataclass(frozen=True, slots=True)
class Result:
    label: str
    suffix: str
    media_type: str
    write: Callable[[Scan], bytes | IO[bytes]]


def as_text(scan: Scan) -> bytes:
    return "\f".join(f"{page.text}\n" for page in scan.readings()).encode()


def as_json(scan: Scan) -> bytes:
    pages = [
        {
            "page": page.number,
            "width": page.width,
            "height": page.height,
            "rotation": page.rotation,
            "words": [
                {"text": word.text, "box": word.box, "confidence": round(word.confidence, 4)}
                for word in page.words
            ],
        }
        for page in scan.readings()
    ]
    whole = {"file": scan.name, "model": str(scan.model), "fields": scan.fields, "pages": pages}
    return msgspec.json.encode(whole)


RESULTS = {
    "pdf": Result("PDF", ".pdf", "application/pdf", lambda scan: scan.pdf.open("rb")),
    "text": Result("Text", ".txt", "text/plain; charset=utf-8", as_text),
    "json": Result("JSON", ".json", "application/json", as_json),
    "hocr": Result(
        "hOCR", ".hocr", "application/xhtml+xml", lambda s: hocr.dumps(s.readings(), s.name)
    ),
    "alto": Result("ALTO", ".xml", "application/xml", lambda s: alto.dumps(s.readings(), s.name)),
}


def download(scan: Scan, result: Result) -> FileResponse:
    if scan.status != Status.DONE:
        raise Refused(scan.message or "This scan is still being read.")
    content = result.write(scan)
    return FileResponse(
        io.BytesIO(content) if isinstance(content, bytes) else content,
        as_attachment=True,
        filename=PurePosixPath(scan.name).stem + result.suffix,
        content_type=result.media_type,
    )

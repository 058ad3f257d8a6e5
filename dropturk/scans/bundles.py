"""The results of many scans as one zip, sent while it is being made."""

import io
import re
import time
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.scans.models import Scan, ScanBatch, ScanQuerySet
from dropturk.scans.results import Result
from ocr_bridge.outputs.names import distinct_paths, distinct_stems

LEFT_OUT = PurePosixPath("Not included.txt")
CHUNK_BYTES = 2**20
# Windows allows none of these in a name, and takes a backslash for a folder.
UNSAFE = re.compile(r'[\\:*?"<>|]')


class _Pipe(io.RawIOBase):
    """Holds what `zipfile` writes until it is sent."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def drained(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def download_batch(batch: ScanBatch, result: Result) -> StreamingHttpResponse:
    """The note also names the zips whose files are not all among the scans."""
    lacking = [
        f"{each.name}: {each.message or 'It is still being unpacked.'}\n"
        for each in batch.zips.exclude(status=Status.DONE).order_by("pk")
    ]
    return download_many(Scan.objects.filter(batch=batch), result, lacking)


def download_many(
    scans: ScanQuerySet, result: Result, lacking: Sequence[str] = ()
) -> StreamingHttpResponse:
    """Each result lies where its file lay in the upload. A note lists the scans that have none."""
    if not (names := dict(scans.order_by("pk").values_list("pk", "name"))):
        raise Refused("There are no scans to download.")
    headers = {"Content-Disposition": content_disposition_header(True, "scans.zip")}
    content = _zipped(scans, names, result, lacking)
    return StreamingHttpResponse(content, "application/zip", headers=headers)


def _zipped(
    scans: ScanQuerySet, names: dict[int, str], result: Result, lacking: Sequence[str]
) -> Iterator[bytes]:
    pipe, left_out = _Pipe(), list(lacking)
    *paths, note_path = _paths([*map(_safe, names.values()), LEFT_OUT], result)
    with zipfile.ZipFile(pipe, "w") as archive:
        for (pk, name), path in zip(names.items(), paths, strict=True):
            try:
                if not (scan := scans.filter(pk=pk).first()):
                    raise Refused("It was deleted.")
                content = result.content(scan)
            except Refused as reason:
                left_out.append(f"{name}: {reason}\n")
                continue
            with content, archive.open(_entry(path), "w", force_zip64=True) as member:
                while chunk := content.read(CHUNK_BYTES):
                    member.write(chunk)
                    yield pipe.drained()
        if left_out:
            archive.writestr(_entry(note_path), "".join(left_out))
    yield pipe.drained()


def _safe(name: str) -> PurePosixPath:
    """A path that stays inside the folder that the zip is unpacked to."""
    parts = [part for part in UNSAFE.sub("_", name).split("/") if part.strip(". ")]
    return PurePosixPath(*parts or ["scan"])


def _paths(given: list[PurePosixPath], result: Result) -> list[str]:
    """The last one given is the note's, which keeps its suffix."""
    if result.suffix is None:
        return distinct_paths(given)
    *stems, note = distinct_stems(given)
    return [*(stem + result.suffix for stem in stems), note + LEFT_OUT.suffix]


def _entry(path: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(path, time.localtime()[:6])
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry

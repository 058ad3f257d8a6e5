"""Reading a zip, inside the jail. Nothing here touches the disk."""

import re
import stat
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.formats.names import is_hidden
from ocr_bridge.imaging.codec import damage_as_bad_file
from ocr_bridge.pipeline.results import ZipChunk

CHUNK_BYTES = 2**20
ENCRYPTED, UTF8_NAME = 0x1, 0x800
READABLE = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA}


def declared_size(file: BinaryIO) -> int:
    return sum(entry.file_size for _, entry in _entries(_open(file)) if not _reason_to_skip(entry))


def members(file: BinaryIO) -> Iterator[ZipChunk]:
    archive = _open(file)
    for name, entry in _entries(archive):
        skipped = _reason_to_skip(entry)
        if not skipped:
            try:
                with damage_as_bad_file("file in the zip"), archive.open(entry) as member:
                    while data := member.read(CHUNK_BYTES):
                        yield ZipChunk(data)
            except BadFile as error:
                skipped = str(error)
        yield ZipChunk(name=name, skipped=skipped)


def _open(file: BinaryIO) -> zipfile.ZipFile:
    with damage_as_bad_file("zip"):
        archive = zipfile.ZipFile(file)
    limits.check_member_count(len(archive.infolist()))
    return archive


def _entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    for entry in archive.infolist():
        if not entry.filename.endswith(("/", "\\")):
            yield "/".join(_parts(entry)) or "unnamed", entry


def _parts(entry: zipfile.ZipInfo) -> list[str]:
    name = entry.filename
    if not entry.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so.
            name = name.encode("cp437").decode()
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return [part for part in parts if part not in ("", ".", "..")]


def _reason_to_skip(entry: zipfile.ZipInfo) -> str | None:
    if is_hidden("/".join(_parts(entry))):
        return "This is a hidden or system file."
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "This is a link, not a file."
    if entry.flag_bits & ENCRYPTED:
        return "This file needs a password. Zip it again without one."
    if entry.compress_type not in READABLE:
        return "This file is compressed in an unusual way. Zip it again with Deflate."
    try:
        limits.check_file_size(entry.file_size)
    except BadFile as error:
        return str(error)
    return None

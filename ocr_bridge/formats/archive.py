"""Zips written and read back in memory that does not grow with the number of files.

`zipfile` keeps some 450 bytes for each entry until it closes, which a million crops cannot afford.
Our writer spools the directory to disk. It stamps no time, so the same files give the same bytes.
The records are those of PKWARE's APPNOTE 6.3, section 4.3.
"""

import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterator
from typing import IO

STORED, DEFLATED = 0, 8
ZIP64_VERSION = 45
MADE_ON_UNIX = 3 << 8 | ZIP64_VERSION
UTF8_NAMES = 1 << 11
FIRST_DAY = 1 << 5 | 1  # 1 January 1980
PLAIN_FILE = 0o100644 << 16
SEE_ZIP64 = 0xFFFFFFFF
CHUNK = 2**20


class ZipWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._directory = tempfile.TemporaryFile()  # noqa: SIM115
        self._entries = self._offset = 0

    def store(self, name: str, data: bytes) -> None:
        """Add something small or already compressed."""
        self._begin(name, STORED, zlib.crc32(data), len(data), len(data))
        self._file.write(data)

    def deflate(self, name: str, source: IO[bytes]) -> None:
        packer, crc, size = zlib.compressobj(1, wbits=-zlib.MAX_WBITS), 0, 0
        with tempfile.TemporaryFile() as packed:
            while chunk := source.read(CHUNK):
                crc, size = zlib.crc32(chunk, crc), size + len(chunk)
                packed.write(packer.compress(chunk))
            packed.write(packer.flush())
            self._begin(name, DEFLATED, crc, packed.tell(), size)
            packed.seek(0)
            shutil.copyfileobj(packed, self._file, CHUNK)

    def finish(self) -> None:
        count, start, size = self._entries, self._offset, self._directory.tell()
        self._directory.seek(0)
        shutil.copyfileobj(self._directory, self._file, CHUNK)
        if count >= 0xFFFF or start + size >= SEE_ZIP64:
            end64 = (44, MADE_ON_UNIX, ZIP64_VERSION, 0, 0, count, count, size, start)
            self._file.write(struct.pack("<4sQ2H2L4Q", b"PK\6\6", *end64))
            self._file.write(struct.pack("<4sLQL", b"PK\6\7", 0, start + size, 1))
            count, start, size = 0xFFFF, SEE_ZIP64, SEE_ZIP64
        self._file.write(struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, count, count, size, start, 0))

    def close(self) -> None:
        self._directory.close()

    def _begin(self, name: str, method: int, crc: int, packed: int, size: int) -> None:
        path, offset = name.encode(), self._offset
        version, sizes, local_extra, extra = 20, (packed, size), b"", b""
        if max(packed, size, offset) >= SEE_ZIP64:
            local_extra = struct.pack("<2H2Q", 1, 16, size, packed)
            extra = struct.pack("<2H3Q", 1, 24, size, packed, offset)
            version, sizes, offset = ZIP64_VERSION, (SEE_ZIP64, SEE_ZIP64), SEE_ZIP64
        both = struct.pack(
            "<5H3LH", version, UTF8_NAMES, method, 0, FIRST_DAY, crc, *sizes, len(path)
        )
        header = b"PK\3\4" + both + struct.pack("<H", len(local_extra)) + path + local_extra
        self._file.write(header)
        self._directory.write(
            struct.pack("<4sH", b"PK\1\2", MADE_ON_UNIX)
            + both
            + struct.pack("<4H2L", len(extra), 0, 0, 0, PLAIN_FILE, offset)
            + path
            + extra
        )
        self._entries += 1
        self._offset += len(header) + packed


def members(file: IO[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """The name and content of each file that a `ZipWriter` wrote. Not for other people's zips."""
    while file.read(4) == b"PK\3\4":
        _, _, method, *_, packed, _, name_size, extra_size = struct.unpack("<5H3L2H", file.read(26))
        name, extra = file.read(name_size).decode(), file.read(extra_size)
        if extra:
            packed = struct.unpack("<2H2Q", extra)[-1]
        end = file.tell() + packed
        yield name, _content(file, packed, method)
        file.seek(end)


def _content(file: IO[bytes], packed: int, method: int) -> Iterator[bytes]:
    unpacker = zlib.decompressobj(-zlib.MAX_WBITS) if method == DEFLATED else None
    for left in range(packed, 0, -CHUNK):
        chunk = file.read(min(left, CHUNK))
        yield unpacker.decompress(chunk) if unpacker else chunk

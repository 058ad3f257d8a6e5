"""Where a writer puts its files: a zip that ends with the checksum of each."""

import hashlib
import tempfile
from contextlib import ExitStack, closing
from typing import IO, Self

from ocr_bridge.formats.archive import ZipWriter

CHECKSUMS = "SHA256SUMS"


class Bundle:
    """Use it in a `with` block. Images are added whole, while label files grow beside them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._stack = ExitStack()
        self._zip = self._stack.enter_context(closing(ZipWriter(file)))
        self._checksums = self._spool()
        self._growing: dict[str, IO[bytes]] = {}
        self._endings: dict[str, bytes] = {}

    def add(self, name: str, data: bytes) -> None:
        self._zip.store(name, data)
        self._record(name, hashlib.sha256(data).hexdigest())

    def open(self, name: str) -> IO[bytes]:
        """A file to append to. The same name gives the same file, and the bundle closes it."""
        if name not in self._growing:
            self._growing[name] = self._spool()
        return self._growing[name]

    def append_json(self, name: str, member: bytes, brackets: bytes) -> None:
        """Add a member to a file that is one JSON array (`[]`) or object (`{}`)."""
        lead = b"," if name in self._endings else brackets[:1]
        self._endings[name] = b"\n" + brackets[1:] + b"\n"
        self.open(name).write(lead + b"\n" + member)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._stack:
            if failure is None:
                self._finish()

    def _finish(self) -> None:
        for name, file in self._growing.items():
            file.write(self._endings.get(name, b""))
            file.seek(0)
            self._record(name, hashlib.file_digest(file, "sha256").hexdigest())  # type: ignore[call-overload]
            file.seek(0)
            self._zip.deflate(name, file)
        self._checksums.seek(0)
        self._zip.deflate(CHECKSUMS, self._checksums)
        self._zip.finish()

    def _record(self, name: str, digest: str) -> None:
        self._checksums.write(f"{digest}  {name}\n".encode())

    def _spool(self) -> IO[bytes]:
        return self._stack.enter_context(tempfile.TemporaryFile())

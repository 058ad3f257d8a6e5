"""What a conversion wrote, so that the next one can resume and leave other files alone."""

import fcntl
import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ocr_bridge.errors import OcrError

NAME = ".ocr-bridge-journal.jsonl"


@dataclass(frozen=True, slots=True)
class Entry:
    # Both paths are relative to the output folder, so that the two trees can move together.
    output: str
    source: str
    # Changes when the source or the way of reading it does.
    fingerprint: str
    is_pdfa: bool
    sha256: str

    def serves_for(self, wanted: Self) -> bool:
        """PDF/A serves for a plain PDF, so a second run can fill in the files that failed it."""
        is_same = (self.source, self.fingerprint) == (wanted.source, wanted.fingerprint)
        return is_same and (self.is_pdfa or not wanted.is_pdfa)


class Journal:
    """A line of JSON for each file written. The last line about a file is the one that counts."""

    def __init__(self, folder: Path) -> None:
        self._file = (folder / NAME).open("a+", encoding="ascii", errors="replace")
        self._writing = threading.Lock()
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise OcrError(f"Another conversion is writing to {folder}.") from None
        self.entries: dict[str, Entry] = {}
        self._file.seek(0)
        line = "\n"
        for line in self._file:
            with suppress(ValueError, TypeError):  # A killed run may have left half a line.
                entry = Entry(**json.loads(line))
                self.entries[entry.output] = entry
        if not line.endswith("\n"):
            self._file.write("\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, entry: Entry) -> None:
        # The standard library's JSON, since it can spell a file name that is not valid Unicode.
        with self._writing:
            print(json.dumps(asdict(entry)), file=self._file, flush=True)
            self.entries[entry.output] = entry


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

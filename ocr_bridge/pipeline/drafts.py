"""Writing a file under another name first, so that nobody ever finds half of it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def draft_of(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A hidden file beside `target`, which is removed unless the block renames it.

    Its name follows from the target's, so the next run clears away what a killed one left.
    """
    digest = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]
    draft = target.with_name(f".ocr-bridge-{digest}.part")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("x+b") as out:
            if target.exists():  # A private file stays private.
                draft.chmod(target.stat().st_mode | 0o600)
            yield draft, out
    finally:
        draft.unlink(missing_ok=True)

"""What a file's name says of it. Whether it can be read is decided by its content, later."""

import mimetypes
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ocr_bridge import pipeline

DOCUMENT_TYPES = ("image/", "application/pdf", "application/zip")
SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_hidden(name: str) -> bool:
    """macOS, Windows and Excel leave such files beside the ones that a person means."""
    parts = PurePosixPath(name.lower()).parts
    return any(part.startswith((".", "~$")) or part in SYSTEM_NAMES for part in parts)


def members_of(zip_path: Path) -> Iterator[pipeline.Member]:
    """Less the hidden ones, of which a Mac adds one for each file."""
    return (member for member in pipeline.unpack(zip_path) if not is_hidden(member.name))


def skip_reason(name: str) -> str | None:
    """Why a file found in a folder or a zip, rather than chosen by hand, is passed over."""
    if is_hidden(name):
        return "It is a hidden file."
    media_type, _ = mimetypes.guess_type(f"/{name}")
    if media_type and not media_type.startswith(DOCUMENT_TYPES):
        return "It is not an image, a PDF or a zip."
    return None

"""What a file's name says of it. Whether it can be read is decided by its content, later."""

import mimetypes
from collections.abc import Iterator
from pathlib import Path

from dropturk.base.text import file_name
from ocr_bridge import pipeline
from ocr_bridge.formats.names import is_hidden

DOCUMENT_TYPES = ("image/", "application/pdf", "application/zip", "application/inkml")
MOST_SKIPS_LISTED = 50


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def members_of(zip_path: Path) -> Iterator[pipeline.Member]:
    """Less the hidden ones, of which a Mac adds one for each file."""
    return (member for member in pipeline.unpack(zip_path) if not is_hidden(member.name))


def skip_reason(name: str) -> str | None:
    """Why a file found in a folder or a zip, rather than chosen by hand, is passed over."""
    if is_hidden(name):
        return "It is a hidden file."
    media_type, _ = mimetypes.guess_type(f"/{name}")
    if media_type and not media_type.startswith(DOCUMENT_TYPES):
        return "It is not an image, a PDF, InkML or a zip."
    return None


def summary(headline: str, skips: list[str]) -> str:
    """A document's message: what came of it, and the files in it that were passed over."""
    lines = [headline, *(f"Skipped {file_name(skip)}" for skip in skips[:MOST_SKIPS_LISTED])]
    if len(skips) > MOST_SKIPS_LISTED:
        lines.append(f"Skipped {len(skips) - MOST_SKIPS_LISTED:,} more.")
    return "\n".join(filter(None, lines))

"""What a file's name says of it. Whether it can be read is decided by its content, later."""

import mimetypes

DOCUMENT_TYPES = ("image/", "application/pdf", "application/zip")


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def skip_reason(name: str) -> str | None:
    """Why a file found in a folder or a zip, rather than chosen by hand, is passed over."""
    media_type, _ = mimetypes.guess_type(f"/{name}")
    if media_type and not media_type.startswith(DOCUMENT_TYPES):
        return "It is not an image, a PDF or a zip."
    return None

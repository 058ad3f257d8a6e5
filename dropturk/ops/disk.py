"""Files that outlast a power cut, as the committed rows that name them do."""

import os
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage


def sync(*paths: Path | str) -> None:
    """Wait until these files or folders are on the disk. A new name is its folder's to keep."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Folder(FileSystemStorage):
    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        name = super().save(name, content, max_length)
        sync(*(self.path(str(part)) for part in (name, *Path(name).parents)))
        return name

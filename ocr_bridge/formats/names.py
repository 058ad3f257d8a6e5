"""Finding the image that a label means, though its path was written on another machine."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path, PurePath, PurePosixPath
from typing import Generic, TypeVar

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.text import clean

T = TypeVar("T")

IMAGE_SUFFIX = re.compile(
    r"(\.bin|\.nrm)?\.(png|jpe?g|tiff?|webp|bmp|gif|hei[cf]|avif|jp2|pdf|inkml)$", re.I
)
SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}
# Label Studio puts eight random digits before the name of an upload.
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


class NoSuchImage(BadFile):
    """No image has the name, as opposed to several having it."""


def is_image(path: PurePath) -> bool:
    return bool(IMAGE_SUFFIX.search(path.name))


def is_hidden(path: str | PurePath) -> bool:
    """Whether a relative path is one that macOS, Windows or Excel leave beside a person's files."""
    parts = PurePosixPath(str(path).lower()).parts
    return any(part.startswith((".", "~$")) or part in SYSTEM_NAMES for part in parts)


def files_under(folder: Path) -> list[Path]:
    """In a fixed order, without the hidden ones."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(filterfalse(is_hidden, folders))
        files += [Path(parent, name) for name in sorted(filterfalse(is_hidden, names))]
    return files


class ImageIndex(Generic[T]):
    """Things known by a path. The name decides first, then the folders, then the extension."""

    def __init__(self, images: Iterable[tuple[str | PurePath, T]]) -> None:
        # By a stem, and where several images share one, by it and the folders above.
        self._at: dict[tuple[str, ...], list[tuple[list[str], T]]] = defaultdict(list)
        for path, thing in images:
            parts = _parts(path)
            self._at[(_stem(parts[0]),)].append((parts, thing))
        self._as_uploaded: dict[str, list[str]] = defaultdict(list)
        for (stem,) in self._at:
            if (uploaded := _as_uploaded(stem)) != stem:
                self._as_uploaded[uploaded].append(stem)
        for (stem,), rivals in [item for item in self._at.items() if len(item[1]) > 1]:
            for parts, thing in rivals:
                for end in range(2, len(parts) + 1):
                    self._at[stem, *parts[1:end]].append((parts, thing))

    def find(self, path: str | PurePath, near: str | PurePath = "") -> T:
        """`near` is the folder of the label file. Raises `BadFile` for no match or a tie."""
        name, *folders = _parts(path)
        stem = self._known_stem(name)
        folders += _parts(near)
        place: tuple[str, ...] = (stem,)
        for folder in folders:
            if (*place, folder) not in self._at:
                break
            place += (folder,)
        if len(rivals := self._at[place]) == 1:
            return rivals[0][1]

        def likeness(parts: list[str]) -> tuple[bool, int, bool]:
            return parts[0] == name, len(set(parts[1:]) & set(folders)), len(parts) == len(place)

        best, second, *_ = sorted(rivals, key=lambda rival: likeness(rival[0]), reverse=True)
        if likeness(best[0]) == likeness(second[0]):
            one, other = ("/".join(reversed(parts)) for parts, _ in (best, second))
            raise BadFile(f"{name} could be {one} or {other}")
        return best[1]

    def _known_stem(self, name: str) -> str:
        stem = _stem(name)
        if (stem,) in self._at:
            return stem
        bare = UPLOAD_PREFIX.sub("", stem)
        stems = [bare] if (bare,) in self._at else []
        if bare != stem:
            stems += self._as_uploaded.get(bare, [])
        if not stems:
            raise NoSuchImage(f"there is no image named {name}")
        if len(stems) > 1:
            raise BadFile(f"{name} could be {stems[0]} or {stems[1]}")
        return stems[0]


def _parts(path: str | PurePath) -> list[str]:
    """The name, then each folder above it."""
    parts = re.split(r"[/\\]", clean(str(path)))
    return [part for part in reversed(parts) if part not in ("", ".")] or [""]


def _stem(name: str) -> str:
    return IMAGE_SUFFIX.sub("", name).casefold()


def _as_uploaded(stem: str) -> str:
    """The name that Label Studio stores an upload under, which is Django's `get_valid_filename`."""
    return re.sub(r"[^-\w.]", "", stem.strip().replace(" ", "_"))

"""Finding the image that a label means, though its path was written on another machine."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import Generic, TypeVar

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.text import clean

T = TypeVar("T")

IMAGE_SUFFIX = re.compile(r"(\.bin|\.nrm)?\.(png|jpe?g|tiff?|webp|bmp|gif|hei[cf]|jp2|pdf)$", re.I)
# Label Studio puts eight random digits before the name of an upload.
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def is_image(path: PurePath) -> bool:
    return bool(IMAGE_SUFFIX.search(path.name))


class ImageIndex(Generic[T]):
    """Things known by a path. The name decides first, then the folders, then the extension."""

    def __init__(self, images: Iterable[tuple[str | PurePath, T]]) -> None:
        self._by_stem: dict[str, list[tuple[list[str], T]]] = defaultdict(list)
        for path, thing in images:
            parts = _parts(path)
            self._by_stem[_stem(parts[0])].append((parts, thing))

    def find(self, path: str | PurePath, near: str | PurePath = "") -> T:
        """`near` is the folder of the label file. Raises `BadFile` for no match or a tie."""
        wanted = _parts(path)
        stem = _stem(wanted[0])
        rivals = self._by_stem.get(stem) or self._by_stem.get(UPLOAD_PREFIX.sub("", stem))
        if not rivals:
            raise BadFile(f"there is no image named {wanted[0]}")
        if len(rivals) == 1:
            return rivals[0][1]
        folders = [*wanted[1:], *_parts(near)]

        def likeness(parts: list[str]) -> tuple[int, bool, int, bool]:
            shared = [a == b for a, b in zip(parts[1:], folders, strict=False)]
            depth = [*shared, False].index(False)
            beside = len(set(parts[1:]) & set(folders))
            return depth, parts[0] == wanted[0], beside, depth == len(parts) - 1

        best, second, *_ = sorted(rivals, key=lambda rival: likeness(rival[0]), reverse=True)
        if likeness(best[0]) == likeness(second[0]):
            one, other = ("/".join(reversed(parts)) for parts, _ in (best, second))
            raise BadFile(f"{wanted[0]} could be {one} or {other}")
        return best[1]


def _parts(path: str | PurePath) -> list[str]:
    """The name, then each folder above it."""
    parts = re.split(r"[/\\]", clean(str(path)))
    return [part for part in reversed(parts) if part not in ("", ".")] or [""]


def _stem(name: str) -> str:
    return IMAGE_SUFFIX.sub("", name).casefold()

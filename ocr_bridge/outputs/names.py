"""Naming the results of many files so that none takes another's place."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePath


def distinct_stems(paths: Iterable[PurePath]) -> list[str]:
    """Each path without its suffix. `a.png` and `a.jpg` keep theirs, and twins are numbered."""
    stems = [(str(path), str(path.parent / path.stem)) for path in paths]
    uses = Counter(_folded(stem) for _, stem in stems)
    return list(_numbered((stem if uses[_folded(stem)] == 1 else path, "") for path, stem in stems))


def distinct_paths(paths: Iterable[PurePath]) -> list[str]:
    """Each path as it is, but a second `a.png` is `a (2).png`."""
    return list(_numbered((str(path.parent / path.stem), path.suffix) for path in paths))


def _numbered(names: Iterable[tuple[str, str]]) -> Iterator[str]:
    uses: Counter[str] = Counter()
    for stem, suffix in names:
        first = name = stem + suffix
        while uses[_folded(name)]:
            uses[_folded(first)] += 1
            name = f"{stem} ({uses[_folded(first)]}){suffix}"
        uses[_folded(name)] += 1
        yield name


def _folded(name: str) -> str:
    """The disks of macOS and Windows do not tell such names apart."""
    return unicodedata.normalize("NFC", name).casefold()

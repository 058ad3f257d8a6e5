"""Unpacking an untrusted zip. A member's name is data and never becomes a path."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.pipeline.results import Member, ZipChunk
from ocr_bridge.pipeline.tools import new_cell


@dataclass
class Budget:
    """Counts what really comes out of a zip and the zips inside it."""

    zip_size: int
    unzipped: int = 0
    members: int = 0

    def spend(self, chunk: ZipChunk) -> None:
        self.unzipped += len(chunk.data)
        self.members += chunk.name is not None
        self.check()

    def check(self, to_come: int = 0) -> None:
        limits.check_expansion(self.zip_size, self.unzipped + to_come)
        limits.check_member_count(self.members)


def unpack(zip_path: Path | str) -> Iterator[Member]:
    """Each file in a zip, and in the `.zip` files inside it, one on disk at a time."""
    with limits.open_file(zip_path):
        budget = Budget(Path(zip_path).stat().st_size)
    yield from _unpack(zip_path, budget, depth=1)


def _unpack(zip_path: Path | str, budget: Budget, depth: int) -> Iterator[Member]:
    for member in _members(zip_path, budget):
        if member.path is None or not member.name.lower().endswith(".zip"):
            yield member
        elif depth == limits.MAX_ZIP_DEPTH:
            yield Member(member.name, skipped=f"Zips may be nested only {depth} deep.")
        else:
            try:
                for inner in _unpack(member.path, budget, depth + 1):
                    yield Member(f"{member.name}/{inner.name}", inner.path, inner.skipped)
            except BadFile as error:
                budget.check()
                yield Member(member.name, skipped=str(error))


def _members(zip_path: Path | str, budget: Budget) -> Iterator[Member]:
    with (
        limits.open_file(zip_path) as file,
        new_cell() as cell,
        tempfile.TemporaryDirectory(prefix="ocr-bridge-") as folder,
    ):
        budget.check(to_come=cell.call("unzipped_size", int, file=file))
        for chunk in cell.stream("unzip", ZipChunk, file=file):
            path = Path(folder, f"member-{budget.members}")
            budget.spend(chunk)
            if chunk.name is None:
                with path.open("ab") as out:
                    out.write(chunk.data)
            else:
                yield Member(chunk.name, None if chunk.skipped else path, chunk.skipped)
                path.unlink(missing_ok=True)

"""A tree of scans to a tree of results. Running it again does only what is missing or outdated."""

import errno
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.names import files_under, is_image
from ocr_bridge.jail import Cell
from ocr_bridge.outputs.catalogue import FORMATS
from ocr_bridge.outputs.names import distinct_stems
from ocr_bridge.page import Page
from ocr_bridge.pipeline.drafts import draft_of
from ocr_bridge.pipeline.journal import Entry, Journal, sha256
from ocr_bridge.pipeline.tools import write_pdf

PDF = "pdf"
SUFFIXES = {PDF: ".pdf"} | {name: each.suffix for name, each in FORMATS.items()}
# These would fail every later file too, so they end the run.
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Settings:
    formats: Sequence[str]
    # Names the engine and the model, so that a run with another one does the work again.
    reader: str = ""
    pdfa: bool = False
    overwrite: bool = False


@dataclass
class Item:
    """One source, the outputs that it still needs by format, and what the user should hear."""

    source: Path
    # Its size and time when the run began, so that a change during the run counts as one.
    version: str = ""
    wanted: dict[str, Path] = field(default_factory=dict)
    written: list[Path] = field(default_factory=list)
    # Why an output is not attempted, and why one that was attempted is missing.
    refusals: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Conversion:
    def __init__(self, source: Path, target: Path, settings: Settings, journal: Journal) -> None:
        self._target, self._settings, self._journal = target, settings, journal
        self._real_target = target.resolve()
        files = [path for path in files_under(source) if not self._is_result(path, source)]
        scans = [path for path in files if is_image(path)]
        self.other_files = len(files) - len(scans)
        self._inputs = {path.resolve() for path in scans}
        stems = distinct_stems(path.relative_to(source) for path in scans)
        self.items = [self._plan(path, stem) for path, stem in zip(scans, stems, strict=True)]

    def write(self, item: Item, pages: Sequence[Page], cell: Cell) -> Item:
        """Write each output that is wanted. One that fails does not stop the others."""
        for kind, output in item.wanted.items():
            try:
                self._write_one(item, kind, pages, cell)
                item.written.append(output)
            except BadFile as error:
                item.failures.append(str(error))
            except OSError as error:
                if error.errno in DISK_ERRORS:
                    raise
                item.failures.append(f"{output} could not be written: {error.strerror}.")
        return item

    def _is_result(self, path: Path, source: Path) -> bool:
        """Where the two trees overlap, what an earlier run wrote is not read in turn."""
        real = path.parent.resolve() / path.name
        if not real.is_relative_to(self._real_target):
            return False
        is_below_source = not source.resolve().is_relative_to(self._real_target)
        entry = self._journal.entries.get(str(real.relative_to(self._real_target)))
        return is_below_source or (entry is not None and entry.sha256 == sha256(path))

    def _plan(self, source: Path, stem: str) -> Item:
        item = Item(source)
        try:
            status = source.stat()
            item.version = f"{status.st_size} {status.st_mtime_ns}"
            for kind in self._settings.formats:
                self._plan_output(item, kind, self._target / f"{stem}{SUFFIXES[kind]}")
        except OSError as error:
            item.refusals.append(f"{error.strerror}.")
        return item

    def _plan_output(self, item: Item, kind: str, output: Path) -> None:
        if output.resolve() in self._inputs:
            item.refusals.append(f"{output} is an input. Choose another output folder.")
            return
        if output.exists() and not self._settings.overwrite:
            now = self._entry(item, kind, output)
            before = self._journal.entries.get(now.output)
            if before and before.serves_for(now):
                return
            if reason := self._reason_to_keep(output, before, item.source):
                item.refusals.append(f"{output} {reason}. Move it away, or add --overwrite.")
                return
        item.wanted[kind] = output

    def _reason_to_keep(self, output: Path, before: Entry | None, source: Path) -> str | None:
        if before is None:
            return "exists and was not made by this command"
        if before.sha256 != sha256(output):
            return "has been changed since this command made it"
        earlier_source = self._target / before.source
        if earlier_source.exists() and not earlier_source.samefile(source):
            return f"was made from {earlier_source.resolve()}"
        return None

    def _entry(self, item: Item, kind: str, output: Path, digest: str = "") -> Entry:
        return Entry(
            output=str(output.relative_to(self._target)),
            source=os.path.relpath(item.source.resolve(), self._real_target),
            fingerprint=f"{item.version} {self._settings.reader}",
            is_pdfa=kind == PDF and self._settings.pdfa,
            sha256=digest,
        )

    def _write_one(self, item: Item, kind: str, pages: Sequence[Page], cell: Cell) -> None:
        output = item.wanted[kind]
        output.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(output) as (draft, out):
            if kind == PDF:
                report = write_pdf(cell, item.source, pages, out, pdfa=self._settings.pdfa)
                item.notes += report.notes
            else:
                name = os.fsencode(item.source.name).decode(errors="replace")
                out.write(FORMATS[kind].dumps(pages, name))
            out.flush()
            os.fsync(out.fileno())
            # In this order, a run killed at any point leaves no file that the journal mistakes.
            output.unlink(missing_ok=True)
            self._journal.add(self._entry(item, kind, output, sha256(draft)))
            draft.replace(output)

"""`pdf`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import click

from ocr_bridge.cli.console import Console, complain, engine_options
from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.jail import Cell
from ocr_bridge.limits import open_file
from ocr_bridge.page import Page
from ocr_bridge.pipeline.batch import Batch


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT.pdf", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Even if OUT.pdf was not made by this command.")
@engine_options
def pdf(
    source: str, target: Path, overwrite: bool, engine: str, model: Path | None, threads: int | None
) -> None:
    """Copy an image or PDF to a PDF whose text can be searched and selected."""
    _check_target(Path(source), target)
    with (
        _written_whole(target) as out,
        Batch(engine, model, threads) as batch,
        Console(1, "page") as console,
    ):
        if target.exists() and not overwrite:
            _check_replaceable(batch, target)
        notes: list[str] = []
        for _, pages in console.documents(batch, [source]):
            try:
                notes += _write(batch.cell(), source, pages, out)
            except BadFile as error:
                console.fail(source, error)
    for note in notes:
        complain(f"{source}: {note}")


def _check_target(source: Path, target: Path) -> None:
    if not target.parent.is_dir():
        raise OcrError(f"The folder {target.parent} does not exist.")
    if target.exists() and source.exists() and target.samefile(source):
        raise OcrError("The output would overwrite the original. Give it another name.")
    if target.exists() and not (target.is_file() and target.suffix.lower() == ".pdf"):
        raise OcrError(f"{target} exists and is not a PDF. Give the output another name.")


def _check_replaceable(batch: Batch, target: Path) -> None:
    """`ocr-bridge pdf *.pdf` in a folder of two scans must not destroy the second."""
    with target.open("rb") as file:
        if batch.cell().call("is_someone_elses_pdf", bool, file=file):
            raise OcrError(
                f"{target} exists and was not made by this command. "
                "Give the output another name, or add --overwrite."
            )


@contextmanager
def _written_whole(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".ocr-bridge-{os.getpid()}.part")
    try:
        with draft.open("xb") as out:
            if target.exists():  # A private file stays private.
                draft.chmod(target.stat().st_mode)
            yield out
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write(cell: Cell, source: str, pages: list[Page], out: BinaryIO) -> Iterator[str]:
    """Write the PDF, and yield what the user should know about it."""
    with open_file(source) as file:
        had_text = cell.stream("write_pdf", bool, file=file, out=out, pages=pages)
        kept = [number for number, had in enumerate(had_text, 1) if had]
    if kept:
        yield f"Kept the text already on page{'s' * (len(kept) > 1)} {_ranges(kept)}."
    with open_file(source) as file:
        if cell.call("is_signed", bool, file=file):
            yield "The digital signature is valid only in the original, so keep that too."


def _ranges(numbers: Sequence[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


COMMANDS = [pdf]

"""`pdf`."""

import filecmp
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click

from ocr_bridge.cli.console import Console, engine_options
from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.pipeline.batch import Batch
from ocr_bridge.pipeline.drafts import draft_of
from ocr_bridge.pipeline.tools import PdfReport, write_pdf


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT.pdf", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Even if OUT.pdf was not made by this command.")
@click.option("--pdfa", is_flag=True, help="Write PDF/A-2b.")
@engine_options
def pdf(
    source: str,
    target: Path,
    overwrite: bool,
    pdfa: bool,
    engine: str,
    model: Path | None,
    threads: int | None,
) -> None:
    """Copy an image or PDF to a PDF whose text can be searched and selected."""
    _check_target(Path(source), target)
    with (
        draft_of(target) as (draft, out),
        Batch(engine, model, threads) as batch,
        Console(1, "page") as console,
    ):
        if target.exists() and not overwrite:
            _check_replaceable(batch, Path(source), target)
        for _, pages in console.documents(batch, [source]):
            try:
                report = write_pdf(batch.cell(), source, pages, out, pdfa=pdfa)
            except BadFile as error:
                console.fail(source, error)
            else:
                draft.replace(target)
                for note in _notes(report):
                    console.note(source, note)


def _check_target(source: Path, target: Path) -> None:
    if source.is_dir():
        raise OcrError(f"{source} is a folder. Use `ocr-bridge convert IN OUT` for that.")
    if not target.parent.is_dir():
        raise OcrError(f"The folder {target.parent} does not exist.")
    if target.exists() and source.exists() and target.samefile(source):
        raise OcrError("The output would overwrite the original. Give it another name.")
    if target.exists() and not (target.is_file() and target.suffix.lower() == ".pdf"):
        raise OcrError(f"{target} exists and is not a PDF. Give the output another name.")


def _check_replaceable(batch: Batch, source: Path, target: Path) -> None:
    """`ocr-bridge pdf *.pdf` in a folder of two scans must not destroy the second."""
    if source.is_file() and filecmp.cmp(source, target, shallow=False):
        return  # A PDF that needs nothing added is copied as it is.
    with target.open("rb") as file:
        if batch.cell().call("is_someone_elses_pdf", bool, file=file):
            raise OcrError(
                f"{target} exists and was not made by this command. "
                "Give the output another name, or add --overwrite."
            )


def _notes(report: PdfReport) -> Iterator[str]:
    if kept := [page.number for page in report.pages if page.had_text]:
        yield f"Kept the text already on page{'s' * (len(kept) > 1)} {_ranges(kept)}."
    yield from report.notes


def _ranges(numbers: Sequence[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


COMMANDS = [pdf]

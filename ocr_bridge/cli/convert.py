"""`convert`."""

import os
from pathlib import Path

import click

from ocr_bridge.cli.console import Console, engine_options
from ocr_bridge.errors import OcrError
from ocr_bridge.pipeline.batch import Batch
from ocr_bridge.pipeline.conversion import PDF, SUFFIXES, Conversion, Item, Settings
from ocr_bridge.pipeline.journal import Journal


def _formats(_context: object, _parameter: object, given: tuple[str, ...]) -> list[str]:
    """Formats may be listed with commas, and named by their suffix too."""
    known = {suffix[1:]: name for name, suffix in SUFFIXES.items()} | {n: n for n in SUFFIXES}
    names = [name.strip().lower() for option in given for name in option.split(",")]
    if unknown := [name for name in names if name not in known]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(SUFFIXES)}.")
    return list(dict.fromkeys(known[name] for name in names))


@click.command()
@click.argument(
    "source", metavar="IN", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.argument("target", metavar="OUT", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--to",
    "formats",
    multiple=True,
    default=[PDF],
    metavar="FORMAT,...",
    callback=_formats,
    help=f"Any of {', '.join(SUFFIXES)}. [default: pdf]",
)
@click.option("--pdfa", is_flag=True, help="Write PDFs as PDF/A-2b.")
@click.option("--overwrite", is_flag=True, help="Do everything again, replacing any file in OUT.")
@engine_options
def convert(
    source: Path,
    target: Path,
    formats: list[str],
    pdfa: bool,
    overwrite: bool,
    engine: str,
    model: Path | None,
    threads: int | None,
) -> None:
    """Convert the images and PDFs in a folder and below it, into the same tree under OUT.

    Prints each file that it writes. Run it again to resume, or to take up new and changed files.
    An input is never overwritten.
    """
    if pdfa and PDF not in formats:
        raise click.UsageError("--pdfa needs pdf among the formats of --to.")
    target.mkdir(parents=True, exist_ok=True)
    settings = Settings(formats, _reader_name(engine, model), pdfa, overwrite)
    with Journal(target) as journal:
        conversion = Conversion(source, target, settings, journal)
        if not conversion.items:
            raise OcrError(f"{source}: The folder holds no images or PDFs.")
        to_do = {str(item.source): item for item in conversion.items if item.wanted}
        with Console(len(to_do), "page") as console:
            for folder in source.rglob("*/"):
                if not os.access(folder, os.R_OK | os.X_OK):
                    console.fail(folder, "This folder may not be read.")
            for item in conversion.items:
                for refusal in item.refusals:
                    console.fail(item.source, refusal)
            if to_do:
                with Batch(engine, model, threads) as batch:
                    _run(conversion, to_do, batch, console)
            console.note(target, _summary(conversion))


def _reader_name(engine: str, model: Path | None) -> str:
    """A model that is trained again in the same folder counts as another."""
    if model is None:
        return engine
    newest = max(path.stat().st_mtime_ns for path in (model, *model.iterdir()))
    return f"{engine} {model.resolve().name} {newest}"


def _run(conversion: Conversion, to_do: dict[str, Item], batch: Batch, console: Console) -> None:
    for item in batch.in_order(
        lambda read: conversion.write(to_do[read[0]], read[1], batch.cell()),
        console.documents(batch, list(to_do)),
    ):
        for path in item.written:
            console.print(str(path))
        for failure in item.failures:
            console.fail(item.source, failure)
        for note in item.notes:
            console.note(item.source, note)


def _summary(conversion: Conversion) -> str:
    items = conversion.items
    whole = [item for item in items if not item.refusals and len(item.written) == len(item.wanted)]
    converted = sum(bool(item.written) for item in whole)
    counts = {
        "converted": converted,
        "already done": len(whole) - converted,
        "failed": len(items) - len(whole),
        "left out as neither image nor PDF": conversion.other_files,
    }
    return ", ".join(f"{count:,} {state}" for state, count in counts.items() if count) + "."


COMMANDS = [convert]

"""`read`, `recognize` and `fields`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from ocr_bridge import layout
from ocr_bridge.cli.console import Console, engine_options
from ocr_bridge.errors import BadFile
from ocr_bridge.outputs.records import page_record
from ocr_bridge.pipeline.batch import Batch


def _with_folders(_context: object, _parameter: object, paths: tuple[str, ...]) -> list[str]:
    """A folder stands for the images and PDFs in it and below it."""
    return [file for path in paths for file in (_inside(path) if Path(path).is_dir() else [path])]


def _inside(folder: str) -> list[str]:
    from ocr_bridge.formats.names import files_under, is_image

    if files := [str(file) for file in files_under(Path(folder)) if is_image(file)]:
        return files
    raise BadFile(f"{folder}: The folder holds no images or PDFs.")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", callback=_with_folders)
@click.option("--json", "as_json", is_flag=True, help="A JSON line per page, with each word's box.")
@engine_options
def read(
    files: list[str], as_json: bool, engine: str, model: Path | None, threads: int | None
) -> None:
    """Print the text of images and PDFs, or of folders of them."""
    with Batch(engine, model, threads) as batch, Console(len(files), "page") as console:
        for file, page, count in console.pages(batch, files):
            if as_json:
                console.print(json.dumps({"file": file, **page_record(page)}, ensure_ascii=False))
                continue
            text = "\n".join(layout.text_lines(page.words))
            if count > 1:
                console.print(f"==> {file}, page {page.number} <==\n{text}\n")
            else:
                console.print(f"==> {file} <==\n{text}\n" if len(files) > 1 else text)


@click.command()
@click.argument("crops", nargs=-1, required=True, metavar="CROP...", callback=_with_folders)
@engine_options
def recognize(crops: list[str], engine: str, model: Path | None, threads: int | None) -> None:
    """Read single words or lines, as images or as pen strokes in InkML.

    Prints a line for each: path, tab, text, tab, confidence.
    """
    with Batch(engine, model, threads) as batch, Console(len(crops), "crop") as console:
        for crop, outcome in zip(crops, batch.recognize(crops), strict=True):
            console.advance()
            if isinstance(outcome, BadFile):
                console.fail(crop, outcome)
            else:
                console.print(f"{crop}\t{outcome.text}\t{outcome.confidence:.4f}")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", callback=_with_folders)
@click.option("--month-first", is_flag=True, help="Take 03/04/2026 as March 4, not 3 April.")
@engine_options
def fields(
    files: list[str], month_first: bool, engine: str, model: Path | None, threads: int | None
) -> None:
    """Find the vendor, date, total and number of receipts and invoices.

    Prints a JSON line for each file. `details` has each field's page, box and confidence.
    """
    from ocr_bridge.fields import extract

    with Batch(engine, model, threads) as batch, Console(len(files), "page") as console:
        for file, pages in console.documents(batch, files):
            details = asdict(extract(pages, day_first=not month_first))
            values = {name: found and found.pop("value") for name, found in details.items()}
            line = {"file": file, **values, "details": details}
            console.print(json.dumps(line, ensure_ascii=False))


COMMANDS = [read, recognize, fields]

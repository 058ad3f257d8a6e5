"""`read` and `recognize`."""

import json
from pathlib import Path

import click

from ocr_bridge import layout
from ocr_bridge.cli.console import Console, engine_options
from ocr_bridge.errors import BadFile
from ocr_bridge.outputs.records import page_record
from ocr_bridge.pipeline.batch import Batch


def with_folders(_context: object, _parameter: object, paths: tuple[str, ...]) -> list[str]:
    """A folder stands for the images and PDFs in it and below it."""
    return [file for path in paths for file in (_inside(path) if Path(path).is_dir() else [path])]


def _inside(folder: str) -> list[str]:
    from ocr_bridge.formats.names import files_under, is_image

    if files := [str(file) for file in files_under(Path(folder)) if is_image(file)]:
        return files
    raise BadFile(f"{folder}: The folder holds no images or PDFs.")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", callback=with_folders)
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
@click.argument("crops", nargs=-1, required=True, metavar="CROP...", callback=with_folders)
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


COMMANDS = [read, recognize]

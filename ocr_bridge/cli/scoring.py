"""`evaluate`."""

import json
from pathlib import Path

import click

from ocr_bridge.cli.console import Console, complain, engine_options
from ocr_bridge.cli.fields import evaluate_fields, is_field_model
from ocr_bridge.errors import BadFile
from ocr_bridge.pipeline.batch import Batch

TITLES = {
    "accuracy": "Accuracy",
    "precision": "Word precision",
    "recall": "Word recall",
    "f1": "Word F1",
    "cer": "Character error rate (CER)",
    "f1_caseless": "Word F1, ignoring case",
    "f1_boxed": "Word F1, with the right box",
    "phrases": "Phrases found",
}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the scores as a JSON line.")
@click.option("--ignore-case", is_flag=True, help="For labels that were typed in one case.")
@click.option(
    "--fields",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FIELDS.json",
    help="Score the fields of the pages in DATA against these values, and not the words.",
)
@engine_options
def evaluate(
    data: Path,
    as_json: bool,
    ignore_case: bool,
    fields: Path | None,
    engine: str,
    model: Path | None,
    threads: int | None,
) -> None:
    """Score an engine on labelled pages or crops, or the fields found on pages."""
    if fields or is_field_model(model):
        evaluate_fields(data, fields, as_json, engine, model, threads)
        return

    from ocr_bridge import evaluate, formats

    labels = formats.load(data, fit=False)  # Images are decoded only in the jail.
    if labels.skipped:
        complain(f"Left out {len(labels.skipped)}. The first: {labels.skipped[0]}")
    total = len(labels.pages) + len(labels.crops)
    with Batch(engine, model, threads) as batch, Console(total, "image") as console:

        def progress(image: Path, error: BadFile | None) -> None:
            console.advance()
            if error:
                console.fail(image, error)

        for scores in evaluate.evaluate(labels, batch, ignore_case=ignore_case, progress=progress):
            if as_json:
                numbers = scores.percent | {"seconds": scores.seconds}
                line = {
                    "engine": engine,
                    scores.kind: scores.count,
                    "unreadable": scores.unreadable,
                }
                console.print(json.dumps(line | {k: round(v, 2) for k, v in numbers.items()}))
            else:
                console.print(f"{engine}: {scores.count:,} {scores.kind} in {scores.seconds:.1f} s")
                for name, value in scores.percent.items():
                    console.print(f"  {TITLES[name]:<28}{value:6.2f}%")


COMMANDS = [evaluate]

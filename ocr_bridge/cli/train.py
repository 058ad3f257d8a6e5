"""`train`."""

import json
import math
import time
from pathlib import Path
from typing import Any

import click

from ocr_bridge.cli.console import Console, complain
from ocr_bridge.engines import ENGINES
from ocr_bridge.errors import OcrError
from ocr_bridge.pipeline.batch import Batch, usable_cores
from ocr_bridge.train.finetune import CHECKPOINT, require_packages

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
TEACHING_SHARE = 0.25  # of the time, at most


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new or empty folder for the model.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, 100_000, min_open=True),
    default=10.0,
    metavar="N",
    help="Time for the whole command. [default: 10]",
)
@click.option("--model", type=FOLDER, metavar="DIR", help="Start from this. [default: bundled]")
@click.option("--unlabelled", type=FOLDER, metavar="DIR", help="Learn from these images too.")
@click.option(
    "--teacher",
    type=click.Choice(list(ENGINES)),
    default="native",
    show_default=True,
    help="The engine whose confident readings label them.",
)
@click.option("--fonts", type=FOLDER, metavar="DIR", help="More fonts for the synthetic words.")
@click.option("--ignore-case", is_flag=True, help="For labels that were typed in one case.")
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, metavar="N")
@click.option(
    "--steps",
    type=click.IntRange(1),
    metavar="N",
    envvar="OCR_BRIDGE_STEPS",
    show_envvar=True,
    help="Take this many steps, however long that is, for a result that repeats exactly.",
)
@click.option("--threads", type=click.IntRange(1, 256), metavar="N", help="Cores. [default: all]")
@click.option(
    "--json", "as_json", is_flag=True, help="Print progress and the result as JSON lines."
)
def train(
    data: Path,
    out: Path,
    model: Path | None,
    unlabelled: Path | None,
    teacher: str,
    threads: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a model on labelled pages or crops.

    If DATA has a folder called train, only that is used.
    After a crash, the same command carries on.
    """
    started = time.monotonic()
    if math.isnan(options["minutes"]):
        raise click.BadParameter("It must be a number.", param_hint="--minutes")
    require_packages()
    if out.exists() and any(out.iterdir()) and not (out / CHECKPOINT).exists():
        raise OcrError(f"{out} is not empty. Choose a new folder, so that nothing is overwritten.")

    from ocr_bridge import formats
    from ocr_bridge.model_folder import ModelFolder
    from ocr_bridge.train.finetune.self_labels import confident_readings
    from ocr_bridge.train.finetune.session import Session, Settings

    settings = Settings(threads=threads or min(usable_cores(), 8), **options)
    session = Session(ModelFolder.open(model), out, settings, started)
    labels = formats.load(data / "train" if (data / "train").is_dir() else data)
    if labels.skipped:
        complain(f"Left out {len(labels.skipped):,}. The first: {labels.skipped[0]}")
    out.mkdir(parents=True, exist_ok=True)
    guesses = []
    if unlabelled:
        with Batch(teacher, model if teacher == "native" else None, threads) as batch:
            guesses = confident_readings(unlabelled, batch, session.clock.after(TEACHING_SHARE))
    with Console(100, "%") as console:
        shown = 0

        def report(point: dict[str, Any]) -> None:
            nonlocal shown
            if as_json:
                console.print(json.dumps(point))
            while shown < int(100 * point["progress"]):
                shown += 1
                console.advance()

        record = session.run(labels, guesses, report)
        console.print(json.dumps(record) if as_json else _summary(record, out))


def _summary(record: dict[str, Any], out: Path) -> str:
    lines = [f"Trained for {record['steps']:,} steps on {record['samples']:,} labels."]
    if record["tuned_detector"]:
        lines.append(f"Tuned the detector on {record['pages']:,} pages.")
    elif record["pages"]:
        lines.append(f"Kept the detector: tuning on {record['pages']:,} pages gained too little.")
    lines += [f"Left out {count:,} {reason}." for reason, count in record["left_out"].items()]
    if added := record["new_characters"]:
        lines.append(f"Added {len(added):,} characters: {added[:80]}")
    if held_out := record["held_out"]:
        before, after = held_out["before"], held_out["after"]
        lines.append(
            f"On {held_out['samples']:,} labels kept aside, accuracy went from "
            f"{before['accuracy']:.1f}% to {after['accuracy']:.1f}%, "
            f"and CER from {before['cer']:.1f}% to {after['cer']:.1f}%."
        )
    return "\n".join([*lines, f"Use the model with --model {out}"])


COMMANDS = [train]

"""Speed and memory of `dropturk export`, from starting the command to its finished zip.

    python -m benchmarks.export DATA [--words 1000000] [--home DIR]

DATA is a folder of labelled crops, repeated to fill a data set in a SQLite database of its own.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import click

from benchmarks.growth.home import use_home
from dropturk.ops.startup import start_django
from ocr_bridge import formats, pipeline

NAME = "benchmark"
LABEL_STUDIO_PER_S = 723
ROW = "{:<14}{:>10}{:>16}{:>11}{:>9}{:>8}"
CASES = {
    "labels": ["--format", "jsonl", "--no-images"],
    "csv": ["--format", "csv", "--no-images"],
    "images": ["--format", "jsonl"],
    "parquet": ["--format", "parquet"],
    "gt_txt": ["--format", "gt-txt"],
    "icdar": ["--format", "icdar"],
    "page": ["--format", "page"],
    "label_studio": ["--format", "label-studio"],
}


def fill(data: Path, words: int) -> int:
    """Make the data set, unless this home has it already. Returns how many words it holds."""
    start_django()
    from benchmarks.growth import filling
    from dropturk.datasets.models import Dataset, Label

    dataset, is_new = Dataset.objects.get_or_create(name=NAME)
    if is_new:
        crops = [crop for crop in formats.load(data).crops if crop.text]
        samples = cycle([(crop.text, pipeline.clean_image(crop.image)) for crop in crops[:1000]])
        filling.add_pages(dataset, words // filling.WORDS_A_PAGE, samples)
        filling.label_as_read(dataset)
    return Label.objects.count()


def measure(options: list[str], out: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU and peak megabytes of one run of the command."""
    command = [sys.executable, "-m", "dropturk", "export", NAME, "--out", str(out), *options]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--words", default=1_000_000, show_default=True)
@click.option(
    "--home", type=click.Path(path_type=Path), help="A folder in which to keep the database."
)
@click.option("--case", "cases", type=click.Choice(CASES), multiple=True, help="By default, all.")
def main(data: Path, words: int, home: Path | None, cases: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, out = Path(home or scratch, NAME), Path(scratch, "out.zip")
        use_home(home)
        # Apart, because a child's peak memory counts what its parent held.
        with ProcessPoolExecutor(1) as apart:
            words = apart.submit(fill, data, words).result()
        result = {"words": words}
        click.echo(ROW.format("", "words/s", "x Label Studio", "per CPU s", "peak MB", "zip MB"))
        for case in cases or CASES:
            clock, cpu, peak = measure(CASES[case], out)
            rate = words / clock
            figures = rate, rate / LABEL_STUDIO_PER_S, words / cpu, peak, out.stat().st_size >> 20
            click.echo(ROW.format(case, *(f"{figure:,.0f}" for figure in figures)))
            result |= {f"{case}_per_s": round(rate), f"{case}_peak_mb": round(peak)}
            shutil.rmtree(home / "files" / "exports")
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()

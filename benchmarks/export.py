"""Speed and memory of `dropturk export`, from starting the command to its finished zip.

    python -m benchmarks.export DATA [--words 50000] [--home DIR] [--no-peer]

DATA is a folder of labelled crops, repeated to fill a data set in a SQLite database of its own.
Label Studio then exports as many tasks, each with one answer, from PostgreSQL and without images.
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
from benchmarks.load import label_studio
from benchmarks.load.installation import cpu_seconds, postgresql
from dropturk.ops.startup import start_django
from ocr_bridge import formats, pipeline

NAME = "benchmark"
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


def measure_peer(venv: Path | None, words: int) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in its server and database, for its own JSON format."""
    answers = [{"result": [label_studio.RESULT]}]
    tasks = [{"data": link, "annotations": answers} for link in label_studio.image_links(words)]
    with postgresql() as database, label_studio.project_of(tasks, venv, database) as project:
        path = f"/api/projects/{project.id}/export?exportType=JSON&download_all_tasks=true"
        before = cpu_seconds(project.server_pid, database.pid)
        response = project.admin.get(path).raise_for_status()
        cpu = cpu_seconds(project.server_pid, database.pid) - before
    assert sum(len(task["annotations"]) for task in response.json()) == words
    return response.elapsed.total_seconds(), cpu


def show(title: str, *figures: float | None) -> None:
    click.echo(ROW.format(title, *("" if each is None else f"{each:,.0f}" for each in figures)))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--words", default=50_000, show_default=True)
@click.option(
    "--home", type=click.Path(path_type=Path), help="A folder in which to keep the database."
)
@click.option("--case", "cases", type=click.Choice(CASES), multiple=True, help="By default, all.")
@click.option("--peer/--no-peer", default=True, help="Whether to measure Label Studio too.")
@label_studio.venv_option
def main(
    data: Path, words: int, home: Path | None, cases: tuple[str, ...], peer: bool, venv: Path | None
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, out = Path(home or scratch, NAME), Path(scratch, "out.zip")
        use_home(home)
        # Apart, because a child's peak memory counts what its parent held.
        with ProcessPoolExecutor(1) as apart:
            words = apart.submit(fill, data, words).result()
        runs = {}
        for case in cases or CASES:
            runs[case] = *measure(CASES[case], out), out.stat().st_size >> 20
            shutil.rmtree(home / "files" / "exports")
    peer_clock, peer_cpu = measure_peer(venv, words) if peer else (None, None)

    result = {"words": words}
    click.echo(ROW.format("", "words/s", "x Label Studio", "per CPU s", "peak MB", "zip MB"))
    for case, (clock, cpu, peak, size) in runs.items():
        show(case, words / clock, peer_clock and peer_clock / clock, words / cpu, peak, size)
        result |= {f"{case}_per_s": round(words / clock), f"{case}_peak_mb": round(peak)}
    if peer_clock and peer_cpu:
        show("Label Studio", words / peer_clock, 1, words / peer_cpu, None, None)
        result["peer_per_s"] = round(words / peer_clock)
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()

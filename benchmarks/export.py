"""Speed and memory of `dropturk export`, from starting the command to its finished zip.

    python -m benchmarks.export DATA [--words 1000000] [--home DIR]

DATA is a folder of labelled crops, repeated to fill a data set in a SQLite database of its own.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import click
from PIL import Image
from tqdm import trange

from dropturk.config.startup import start_django
from ocr_bridge import formats, pipeline
from ocr_bridge.page import Word, quad_of

NAME = "benchmark"
WORDS_A_PAGE = 200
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
    from django.core.files.base import ContentFile
    from django.db import transaction

    from dropturk.accounts.models import User
    from dropturk.base.work import Status
    from dropturk.datasets.crops import crops_of, store_crops
    from dropturk.datasets.models import Dataset, Document, Label, Origin, Page, Split

    dataset, is_new = Dataset.objects.get_or_create(name=NAME)
    if not is_new:
        return Label.objects.count()
    crops = [crop for crop in formats.load(data).crops if crop.text]
    samples = cycle([(crop.text, pipeline.clean_image(crop.image)) for crop in crops[:1000]])
    Image.effect_noise((400, 500), 20).save(scan := io.BytesIO(), "JPEG")
    finished = {"uploader": User.objects.operator(), "status": Status.DONE, "due_at": None}
    for n in trange(words // WORDS_A_PAGE, desc="Filling", disable=None):
        texts, images = zip(*islice(samples, WORDS_A_PAGE), strict=True)
        boxes = [
            Word(
                text,
                quad_of(at % 10 * 40, at // 10 * 25, at % 10 * 40 + 36, at // 10 * 25 + 20),
                line=at // 10,
            )
            for at, text in enumerate(texts)
        ]
        with transaction.atomic():
            document = Document.objects.create(
                dataset=dataset, name=f"{n}.jpg", sha256=str(n), **finished
            )
            page = Page.objects.create(
                document=document,
                number=1,
                width=400,
                height=500,
                sha256=str(n),
                is_complete=True,
                split=Split.TRAIN if n % 5 else Split.TEST,
                image=ContentFile(scan.getvalue(), "page"),
            )
            store_crops(stored := crops_of(page, boxes, read_by=None), images)
            Label.objects.bulk_create(
                Label(crop=crop, text=text, origin=Origin.BLIND, confidence=0.99)
                for crop, text in zip(stored, texts, strict=True)
            )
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
        for name in [name for name in os.environ if name.startswith("DROPTURK_")]:
            del os.environ[name]
        os.environ["DROPTURK_HOME"] = str(home)
        os.environ["DJANGO_SETTINGS_MODULE"] = "dropturk.config.settings"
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

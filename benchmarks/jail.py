"""What the jail costs: cutting files in the jail, against doing it in place.

    python -m benchmarks.jail FOLDER_OR_FILE... [--rounds N]

Loading the model is left out on both sides. CPU time counts the caller and every child.
"""

import json
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import cv2

from benchmarks.pdf import images_in
from ocr_bridge import jail
from ocr_bridge.pipeline import Reader
from ocr_bridge.pipeline.worker import Worker


def cpu_seconds(work: Callable[[], None]) -> float:
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def jailed(images: Sequence[Path], engine: str, owner: str | None) -> tuple[float, float]:
    """Seconds on the clock and of CPU. Children's CPU time is known once the reader closes."""
    clock = 0.0

    def work() -> None:
        nonlocal clock
        reader = Reader(engine)
        start = time.perf_counter()
        for image in images:
            list(reader.cut(image, owner=owner))
        clock = time.perf_counter() - start
        reader.close()

    cpu = cpu_seconds(work) - cpu_seconds(lambda: Reader(engine).close())
    return clock, cpu


def in_place(images: Sequence[Path], worker: Worker) -> tuple[float, float]:
    def work() -> None:
        for image in images:
            with image.open("rb") as file:
                list(worker.cut(file, first_page=1, crops=True))

    start = time.perf_counter()
    cpu = cpu_seconds(work)
    return time.perf_counter() - start, cpu


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--pages", default=30, help="Images to take from each folder.")
@click.option("--rounds", default=3, help="The best round of each side counts.")
@click.option("--engine", default="native")
def main(folders: list[Path], pages: int, rounds: int, engine: str) -> None:
    cv2.setNumThreads(1)
    images, worker = images_in(folders, pages), Worker(engine, None, preload=True)
    ways = {
        "in_place": lambda: in_place(images, worker),
        "child_per_file": lambda: jailed(images, engine, owner=None),
        "child_per_owner": lambda: jailed(images, engine, owner="one"),
    }
    runs = [{name: way() for name, way in ways.items()} for _ in range(rounds)]
    best = {name: [min(run[name][part] for run in runs) for part in (0, 1)] for name in ways}
    figures: dict[str, object] = {"files": len(images), "missing": jail.missing()}
    print(f"{'':<16}{'clock ms':>10}{'cost':>8}{'CPU ms':>10}{'cost':>8}")
    for name, times in best.items():
        row = f"{name.replace('_', ' '):<16}"
        for kind, seconds, free in zip(("clock", "cpu"), times, best["in_place"], strict=True):
            cost = round(100 * (1 - free / seconds), 1)
            row += f"{1000 * seconds / len(images):10.1f}{cost:7.1f}%"
            if name != "in_place":
                figures[f"{name}_{kind}_cost_percent"] = cost
        print(row)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

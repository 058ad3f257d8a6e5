"""What the jail costs: cutting each file in a fresh jailed child, against doing it in place.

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


def jailed(images: Sequence[Path], engine: str) -> tuple[float, float]:
    """Seconds on the clock and of CPU. Children's CPU time is known once the reader closes."""
    clock = 0.0

    def work() -> None:
        nonlocal clock
        reader = Reader(engine)
        start = time.perf_counter()
        for image in images:
            list(reader.cut(image))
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
    runs = [(in_place(images, worker), jailed(images, engine)) for _ in range(rounds)]
    figures: dict[str, object] = {"files": len(images), "missing": jail.missing()}
    print(f"{'ms a file':<10}{'in place':>10}{'jailed':>10}{'cost':>8}")
    for index, name in enumerate(("clock", "cpu")):
        free, inside = (
            1000 * min(run[side][index] for run in runs) / len(images) for side in (0, 1)
        )
        figures[f"{name}_cost_percent"] = cost = round(100 * (1 - free / inside), 1)
        print(f"{name:<10}{free:10.1f}{inside:10.1f}{cost:7.1f}%")
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

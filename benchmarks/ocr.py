"""The bundled engine on labelled folders: accuracy, and speed on one core beside a peer.

    python -m benchmarks.ocr FOLDER... [--peer COMMAND] [--thorough]

COMMAND is given the pages' paths. It prints what `ocr-bridge read --json` would, and then on
standard error the seconds it took, start-up left out. --thorough adds the MSER detector, turned
pages, float weights (with the `train` extra), and the time of one page from a cold start.
"""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click
import numpy as np

from ocr_bridge import formats
from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.evaluate import evaluate
from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels
from ocr_bridge.imaging import decode, turn
from ocr_bridge.metrics import PageScorer, percent
from ocr_bridge.model_folder import BUNDLED, ModelFolder
from ocr_bridge.page import Word, quad_of
from ocr_bridge.pipeline.batch import Batch

Figures = dict[str, float]
SHOWN = ("f1", "f1_boxed", "f1_caseless", "phrases")


def served(labels: Labels, model: Path | None = None) -> Figures:
    """Through the code behind `ocr-bridge read`, with decoding and the sandbox."""
    with Batch("native", model, threads=1) as batch:
        evaluate(Labels(labels.pages[:1], labels.crops[:1]), batch)
        scores = evaluate(labels, batch)[0]
    names = SHOWN if labels.pages else ("accuracy", "cer")
    return {name: scores.percent[name] for name in names} | {"per_s": scores.count / scores.seconds}


def scored(pages: Sequence[LabelledPage], found: Iterable[Sequence[Word]]) -> Figures:
    tally = PageScorer()
    for page, words in zip(pages, found, strict=True):
        tally.add(page.words, words, page.ignored, page.complete)
    return {name: tally.scores()[name] for name in SHOWN}


def peer(pages: Sequence[LabelledPage], command: str) -> Figures:
    arguments = [*shlex.split(command), *(str(page.image) for page in pages)]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    found = (
        [Word(word["text"], quad_of(*word["box"])) for word in json.loads(line)["words"]]
        for line in done.stdout.splitlines()
    )
    return scored(pages, found) | {"per_s": len(pages) / float(done.stderr.split()[-1])}


def with_mser(pages: Sequence[LabelledPage]) -> Figures:
    engine, start = NativeEngine(mser=True), time.perf_counter()
    found = [engine.read(decode(page.image.read_bytes()), orient=False).words for page in pages]
    return scored(pages, found) | {"per_s": len(pages) / (time.perf_counter() - start)}


def orientation(pages: Sequence[LabelledPage]) -> Figures:
    engine, images = NativeEngine(), (decode(page.image.read_bytes()) for page in pages)
    right = np.array(
        [
            [
                engine.read(turn(image, degrees)).rotation == -degrees % 360
                for degrees in (0, 90, 180, 270)
            ]
            for image in images
        ]
    )
    return {"upright_kept": 100 * right[:, 0].mean(), "turned_righted": 100 * right[:, 1:].mean()}


def calibration(crops: Sequence[LabelledCrop]) -> Figures:
    readings = NativeEngine().recognize([decode(crop.image.read_bytes()) for crop in crops])
    sure = [r.text == c.text for r, c in zip(readings, crops, strict=True) if r.confidence >= 0.99]
    return {
        "at_0.99": percent(len(sure), len(crops)),
        "of_those_right": percent(sum(sure), len(sure)),
    }


def in_float(labels: Labels) -> Figures:
    from ocr_bridge.train import export

    with tempfile.TemporaryDirectory() as scratch:
        folder, model = shutil.copytree(BUNDLED, Path(scratch, "model")), ModelFolder.open()
        blank = [np.zeros((32, 64), np.uint8)]
        for name in ("recognizer", "western"):
            export.save_network(
                export.load_recognizer(model, name), folder, name, blank, int8=False
            )
        export.save_network(export.load_detector(model), folder, "detector", blank, int8=False)
        return served(labels, folder)


def cold_start(page: Path) -> Figures:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "ocr_bridge.cli", "read", page], capture_output=True, check=True
        )
        return time.perf_counter() - start

    return {"seconds": statistics.median(once() for _ in range(5))}


def measures(
    labels: Labels, command: str | None, thorough: bool
) -> dict[str, Callable[[], Figures]]:
    pages = labels.pages
    every: list[tuple[str, object, Callable[[], Figures]]] = [
        ("native", True, lambda: served(labels)),
        ("peer", pages and command, lambda: peer(pages, command or "")),
        ("confidence", not pages, lambda: calibration(labels.crops)),
        ("float", thorough, lambda: in_float(labels)),
        ("mser", pages and thorough, lambda: with_mser(pages)),
        ("orientation", pages and thorough, lambda: orientation(pages)),
        ("cold start", pages and thorough, lambda: cold_start(pages[0].image)),
    ]
    return {name: measure for name, wanted, measure in every if wanted}


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--peer", "command", metavar="COMMAND")
@click.option("--thorough", is_flag=True)
def main(folders: tuple[Path, ...], command: str | None, thorough: bool) -> None:
    if hasattr(os, "sched_setaffinity"):  # children inherit it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    results: dict[str, dict[str, Figures]] = {}
    for folder in folders:
        rows = results[f"{folder.parent.name}/{folder.name}"] = {}
        print(f"{folder.parent.name}/{folder.name}")
        for name, measure in measures(formats.load(folder), command, thorough).items():
            figures = measure()
            if name == "peer":
                figures["native_is_faster_by"] = rows["native"]["per_s"] / figures["per_s"]
            rows[name] = {key: round(value, 2) for key, value in figures.items()}
            print(
                f"  {name:<12}",
                *(f"{key} {value:6.2f} " for key, value in figures.items()),
                flush=True,
            )
    print(json.dumps(results))


if __name__ == "__main__":
    main()

"""What `ocr-bridge train` gains on real data, with its default settings.

    python -m benchmarks.retraining DATA [--minutes 10] [--study forms] [--validate]

DATA holds forms, receipts, handwriting and cyrillic, each with train and dev folders. The three
default studies and `cyrillic` take a run each. `new_script` generates its own lines, in an invented
script. `unlabelled` takes two runs, and `doubt` two for each budget.
Choose settings with --validate, which scores on the last seventh of each train folder.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean

import click
import numpy as np
from PIL import Image

import dropturk
from benchmarks import invented_script
from ocr_bridge import engines, formats, imaging
from ocr_bridge.evaluate import evaluate
from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels
from ocr_bridge.pipeline.batch import Batch
from ocr_bridge.scripts import script_of

GENERAL_SET = Path(dropturk.__file__).with_name("training") / "general_set"
HUMAN_LABELS = 1000
BUDGETS = (750, 1500, 3000)
CONFIDENT = 0.9

Figures = dict[str, float]


@dataclass
class Bench:
    data: Path
    scratch: Path
    options: list[str]
    validate: bool

    def split(self, name: str) -> tuple[Labels, Labels]:
        """What to train on, and what to score on."""
        labels = formats.load(self.data / name / "train")
        if not self.validate:
            return labels, formats.load(self.data / name / "dev")
        pages, crops = (len(part) * 6 // 7 for part in (labels.pages, labels.crops))
        rest = Labels(labels.pages[pages:], labels.crops[crops:])
        return Labels(labels.pages[:pages], labels.crops[:crops]), rest

    def form_words(self) -> Labels:
        if self.validate:
            return Labels(crops=self.cut(self.split("forms")[1].pages))
        return formats.load(self.data / "forms" / "dev-words")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def cut(self, pages: Sequence[LabelledPage]) -> list[LabelledCrop]:
        folder, crops = self.folder(), list[LabelledCrop]()
        for page in pages:
            images = imaging.encode_crops(pixels(page.image), [word.quad for word in page.words])
            for word, image in zip(page.words, images, strict=True):
                crops.append(LabelledCrop(folder / f"{len(crops)}.png", word.text))
                crops[-1].image.write_bytes(image)
        return crops

    def train(self, labels: Labels, *more: str | Path) -> tuple[Path, float]:
        """The model's folder, and the seconds that the whole command took."""
        folder, model = self.folder(), self.folder()
        for page in labels.pages:
            shutil.copy(page.image, folder)
            shutil.copy(page.image.with_suffix(".txt"), folder)
        if labels.crops:
            rows = (json.dumps({"image": str(c.image), "text": c.text}) for c in labels.crops)
            (folder / "labels.jsonl").write_text("\n".join(rows))
        command = [sys.executable, "-m", "ocr_bridge.cli", "train", folder, "--out", model]
        started = time.monotonic()
        subprocess.run([*map(str, [*command, *more]), *self.options], check=True, stdout=sys.stderr)
        return model, time.monotonic() - started


def pixels(image: Path) -> imaging.Pixels:
    return imaging.to_grey(next(imaging.load_pages(image)))


def score(model: Path | None, labels: Labels, name: str) -> float:
    with Batch(model=model) as batch:
        return evaluate(labels, batch)[0].percent[name]


def before_and_after(model: Path, **scores: tuple[Labels, str]) -> Figures:
    return {
        f"{title}{suffix}": score(folder, labels, name)
        for title, (labels, name) in scores.items()
        for suffix, folder in (("_bundled", None), ("", model))
    }


def receipts(bench: Bench) -> tuple[Labels, str]:
    return bench.split("receipts")[1], "f1_caseless"


def kept(bench: Bench) -> dict[str, tuple[Labels, str]]:
    """What a model should not have forgotten."""
    return {"receipts_f1": receipts(bench), "general_f1": (formats.load(GENERAL_SET), "f1")}


def forms(bench: Bench) -> Figures:
    train, dev = bench.split("forms")
    model, seconds = bench.train(train)
    scores = {"accuracy": (bench.form_words(), "accuracy"), "f1": (dev, "f1")}
    return before_and_after(model, **scores, **kept(bench)) | {"seconds": seconds}


def handwriting(bench: Bench) -> Figures:
    train, dev = bench.split("handwriting")
    model, seconds = bench.train(train)
    scores = before_and_after(model, cer=(dev, "cer"), **kept(bench))
    return scores | {"seconds": seconds}


def cyrillic(bench: Bench) -> Figures:
    train, dev = bench.split("cyrillic")
    model, seconds = bench.train(train)
    return before_and_after(model, cer=(dev, "cer"), **kept(bench)) | {"seconds": seconds}


def new_script(bench: Bench) -> Figures:
    train, dev = (
        Labels(crops=invented_script.write_lines(bench.folder(), count, seed))
        for seed, count in enumerate((400, 100))
    )
    model, seconds = bench.train(train)
    latin = [line for line in bench.cut(receipts(bench)[0].pages[:8]) if script_of(line.text)]
    unknown = engines.load().recognize([pixels(crop.image) for crop in dev.crops])
    return before_and_after(model, cer=(dev, "cer"), **kept(bench)) | {
        "confident_lines_bundled": 100 * mean(each.confidence >= CONFIDENT for each in unknown),
        "right_script_on_mixed_pages": scripts_right(model, dev.crops, latin),
        "seconds": seconds,
    }


def scripts_right(model: Path, *kinds: Sequence[LabelledCrop]) -> float:
    """Of the words on pages whose lines alternate, the percentage found in their own script."""
    engine, right, words, pitch = engines.load(model=model), 0, 0, 48
    lines = [line for pair in zip(*kinds, strict=False) for line in pair]
    for start in range(0, len(lines), 20):
        on_page, page = lines[start : start + 20], Image.new("L", (1000, 20 * pitch), 255)
        for row, line in enumerate(on_page):
            image = Image.fromarray(pixels(line.image))
            image.thumbnail((940, 32))
            page.paste(image, (30, row * pitch + 8))
        found = Counter(
            ((word.box[1] + word.box[3]) // 2 // pitch, script_of(word.text))
            for word in engine.read(np.asarray(page)).words
        )
        wanted = Counter(
            (row, script)
            for row, line in enumerate(on_page)
            for script in filter(None, map(script_of, line.text.split()))
        )
        right, words = right + (found & wanted).total(), words + wanted.total()
    return 100 * right / words


def unlabelled(bench: Bench) -> Figures:
    """A thousand labels, alone and with the model's own readings of the other pages."""
    pages, labelled = bench.split("forms")[0].pages, list[LabelledPage]()
    Random(0).shuffle(pages)
    while sum(len(page.words) for page in labelled) < HUMAN_LABELS:
        labelled.append(pages.pop())
    labels, others = Labels(crops=bench.cut(labelled)[:HUMAN_LABELS]), bench.folder()
    for page in pages:
        shutil.copy(page.image, others)
    words = bench.form_words()
    return {
        "accuracy_bundled": score(None, words, "accuracy"),
        "accuracy_without": score(bench.train(labels)[0], words, "accuracy"),
        "accuracy_with": score(bench.train(labels, "--unlabelled", others)[0], words, "accuracy"),
    }


def doubt(bench: Bench) -> Figures:
    """Accuracy against labels spent, in the order that a job by doubt asks and in random order."""
    crops, words = bench.cut(bench.split("forms")[0].pages), bench.form_words()
    readings = engines.load().recognize([pixels(crop.image) for crop in crops])
    repeats, rank = Counter[str](), {}
    for crop, reading in sorted(zip(crops, readings, strict=True), key=lambda x: x[1].confidence):
        repeats[reading.text] += 1
        rank[crop] = reading.confidence + 0.1 * repeats[reading.text]
    orders = {
        "by_doubt": sorted(crops, key=rank.__getitem__),
        "at_random": Random(0).sample(crops, len(crops)),
    }
    return {"accuracy_bundled": score(None, words, "accuracy")} | {
        f"{name}_{budget}": score(bench.train(Labels(crops=order[:budget]))[0], words, "accuracy")
        for budget in BUDGETS
        for name, order in orders.items()
    }


STUDIES: dict[str, Callable[[Bench], Figures]] = {
    study.__name__: study for study in (forms, handwriting, new_script, cyrillic, unlabelled, doubt)
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--study", type=click.Choice(list(STUDIES)), multiple=True, default=list(STUDIES)[:3])
@click.option("--validate", is_flag=True)
@click.option("--minutes", type=float, default=10)
@click.option("--steps", type=int, help="In place of minutes, on a machine that is busy.")
@click.option("--threads", type=int)
def main(data: Path, study: tuple[str, ...], validate: bool, **options: float | None) -> None:
    given = [f"--{name}={value}" for name, value in options.items() if value]
    figures = {}
    for name in study:
        with tempfile.TemporaryDirectory() as scratch:
            found = STUDIES[name](Bench(data, Path(scratch), given, validate))
        for key, value in found.items():
            print(f"{name:<14}{key.replace('_', ' '):<30}{value:8.2f}", flush=True)
            figures[f"{name}_{key}"] = round(value, 2)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

"""Checks exports with kraken, docTR, Hugging Face datasets and Label Studio themselves.

    python -m benchmarks.readers [ARCHIVE...] --kraken VENV --doctr VENV --datasets VENV \
        --label-studio VENV

Each VENV has that program installed, and one that is not given is left out. The labels are a few
generated pages, with awkward texts and an unreadable word. Each ARCHIVE is a folder of images with
PAGE or ALTO files. They go through a data set, and kraken must then read the same regions, lines
and texts from the exports as from the originals. Exits with 1 if any check fails.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click
from PIL import Image, ImageDraw, ImageFont

from benchmarks.readers import label_studio

UNREADABLE = "###"
LINES = [
    ["Total", "due", UNREADABLE, "12.50", "EUR"],
    ["NA", "null", "0012", "1e5", "=1+1"],
    ["1,250.00", "2024-01-02", "<a>&", "Größe"],
]
PAGES = 4
WORDS = [word for line in LINES for word in line if word != UNREADABLE] * PAGES
TRUE_LINES = ["Total due", "12.50 EUR", *map(" ".join, LINES[1:])] * PAGES
VENV = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.results: dict[str, list[int]] = {}

    def dropturk(self, *arguments: object) -> str:
        env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "dropturk.config.settings",
            "DROPTURK_HOME": str(self.folder / "home"),
            "DROPTURK_DATABASE_URL": "",
        }
        return _output([sys.executable, "-m", "dropturk", *arguments], env)

    def fill(self, name: str, images: Iterable[Path], labels: Iterable[Path], unit: str) -> None:
        self.dropturk("import", *images, "--dataset", name, "--unit", unit)
        self.dropturk("labels", *labels, "--dataset", name)

    def export(self, name: str, layout: str) -> Path:
        if not (out := self.folder / f"{name}-{layout}").exists():
            self.dropturk("export", name, "--format", layout, "--out", out)
        return out

    def report(self, check: str, right: int, of: int) -> None:
        self.results[check] = [right, of]
        print(f"{check:<64}{right:>7,} of {of:,}", flush=True)

    def compare(self, check: str, read: list[str], expected: list[str]) -> None:
        found, wanted = Counter(read), Counter(expected)
        self.report(check, (found & wanted).total(), (found | wanted).total())


def _output(command: list[object], env: dict[str, str]) -> str:
    run = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    if run.returncode:
        raise click.ClickException(run.stderr)
    return run.stdout


def ask(venv: Path, function: str, *paths: Path) -> Any:
    script = Path(__file__).with_name("inside.py")
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    return json.loads(_output([venv / "bin/python", "-I", script, function, *paths], env))


def draw_pages(folder: Path) -> None:
    font = ImageFont.truetype(str(files("ocr_bridge") / "synth/assets/Arimo-Regular.ttf"), 32)
    folder.mkdir()
    for number in range(PAGES):
        page, boxes = Image.new("L", (900, 300), 255), []
        pen = ImageDraw.Draw(page)
        for row, line in enumerate(LINES):
            left, top = 30 + 9 * number, 40 + 80 * row
            for word in line:
                pen.text((left, top), word, 0, font)
                right, bottom = left + round(font.getlength(word)), top + 38
                boxes.append(f"{left},{top},{right},{top},{right},{bottom},{left},{bottom},{word}")
                left = right + 16
        page.save(folder / f"Scan {number}.png")
        (folder / f"Scan {number}.txt").write_text("\n".join(boxes))


def check_kraken(bench: Bench, venv: Path) -> None:
    for layout in "page", "alto":
        read = ask(venv, "kraken_training", *bench.export("words", layout).rglob("*.xml"))
        bench.compare(f"kraken, {layout}: lines of true ground truth", read, TRUE_LINES)
    read = ask(venv, "kraken_pairs", bench.export("words", "gt-txt"))
    bench.compare("kraken, gt-txt: words", read, WORDS)


def check_archives(bench: Bench, venv: Path, archives: tuple[Path, ...]) -> None:
    originals = [file for folder in archives for file in sorted(folder.glob("*.xml"))]
    images = [
        image
        for file in originals
        for image in file.parent.glob(f"{file.stem}.*")
        if image.suffix != ".xml"
    ]
    bench.fill("archive", images, originals, "lines")
    before = ask(venv, "kraken_pages", *originals)
    for layout in "page", "transkribus", "alto":
        after = ask(venv, "kraken_pages", *bench.export("archive", layout).rglob("*.xml"))
        bench.report(f"kraken, {layout}: image names", len(before.keys() & after), len(before))
        pages = [(page, after.get(name, {})) for name, page in before.items()]
        for part, what in ("regions", "id, type, polygon"), ("lines", "id, type, region, text"):
            pairs = [p for old, new in pages for p in zip_longest(old[part], new.get(part, []))]
            same = sum(old == new for old, new in pairs)
            bench.report(f"kraken, {layout}: {part} in order ({what})", same, len(pairs))
        kept = [
            shape == new.get("shapes", {}).get(key)
            for old, new in pages
            for key, shape in old["shapes"].items()
        ]
        bench.report(f"kraken, {layout}: lines' polygons and baselines", sum(kept), len(kept))


def check_doctr(bench: Bench, venv: Path) -> None:
    read = ask(venv, "doctr_words", bench.export("words", "doctr-rec"))
    bench.compare("docTR, doctr-rec: words", read, WORDS)
    boxes = ask(venv, "doctr_boxes", bench.export("words", "doctr-det"))
    bench.report("docTR, doctr-det: boxes", boxes, len(WORDS) + PAGES)


def check_datasets(bench: Bench, venv: Path) -> None:
    read = ask(venv, "datasets_words", bench.export("words", "parquet"))
    bench.compare("datasets, parquet: words with an image", read, WORDS)


def check_label_studio(bench: Bench, venv: Path) -> None:
    shown, tasks = label_studio.round_trip(venv, bench.export("words", "label-studio"))
    bench.report("Label Studio: images served", shown, PAGES)
    (back := bench.folder / "project.json").write_text(json.dumps(tasks))
    rows = bench.dropturk("labels", back, "--dataset", "words", "--preview").splitlines()
    same = dict(row.split("\t") for row in rows).get("Already there", 0)
    bench.report("Label Studio: words unchanged in its own export", int(same), len(WORDS))


CHECKS = {
    "kraken": check_kraken,
    "doctr": check_doctr,
    "datasets": check_datasets,
    "label_studio": check_label_studio,
}


@click.command(help=__doc__)
@click.argument("archives", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--kraken", type=VENV)
@click.option("--doctr", type=VENV)
@click.option("--datasets", type=VENV)
@click.option("--label-studio", type=VENV)
def main(archives: tuple[Path, ...], **venvs: Path | None) -> None:
    if not any(venvs.values()) or (archives and not venvs["kraken"]):
        raise click.UsageError("Give at least one program's VENV, and --kraken for an ARCHIVE.")
    with tempfile.TemporaryDirectory() as folder:
        bench, pages = Bench(Path(folder)), Path(folder, "pages")
        draw_pages(pages)
        bench.fill("words", pages.glob("*.png"), [pages], "words")
        for name, check in CHECKS.items():
            if venv := venvs[name]:
                check(bench, venv)
        if archives and (kraken := venvs["kraken"]):
            check_archives(bench, kraken, archives)
    print(json.dumps(bench.results))
    sys.exit(any(right != of for right, of in bench.results.values()))


if __name__ == "__main__":
    main()

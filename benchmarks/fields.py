"""How well fields are found, from pixels, by the rules and by learned models.

    python -m benchmarks.fields [--receipts FOLDER] [--photos FOLDER]

Each folder has train/ and dev/ beside train-fields.json and dev-fields.json. The receipts' labels
are SROIE's, and the photos' are as `ocr-bridge learn-fields` takes them. Generated forms are always
scored.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from benchmarks.field_forms import write_forms
from ocr_bridge.fields.extractor import LearnedExtractor
from ocr_bridge.page import Page
from ocr_bridge.pipeline.batch import Batch

FEW_PAGES = 30
NAMES = ("vendor", "date", "total")
DATE_FORMATS = (
    "%d %m %Y",
    "%d %m %y",
    "%Y %m %d",
    "%d %b %Y",
    "%d %b %y",
    "%b %d %Y",
    "%Y%m%d",
    "%m %d %Y",
)


def expected(label: dict[str, str]) -> dict[str, str]:
    """The labels are as printed. This parses them without the code under test."""
    values = {"vendor": label.get("company", "")}
    for form in reversed(DATE_FORMATS):
        with suppress(ValueError):
            parts = " ".join(re.findall(r"\w+", label.get("date", "")))
            values["date"] = datetime.strptime(parts, form).date().isoformat()  # noqa: DTZ007
    if amount := re.sub(r"[^-\d.]", "", label.get("total", "")):
        values["total"] = f"{float(amount):.2f}"
    return {name: value for name, value in values.items() if value}


def same(name: str, found: str | None, label: str) -> bool:
    if name == "vendor":
        return re.sub(r"[\W_]", "", (found or "").upper()) == re.sub(r"[\W_]", "", label.upper())
    return found == label


def ocr_bridge(*arguments: object) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "ocr_bridge.cli", *map(str, arguments)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def by_rules(receipts: Path) -> dict[str, float]:
    truth = json.loads((receipts / "dev-fields.json").read_bytes())
    found = {Path(line["file"]).name: line for line in ocr_bridge("fields", receipts / "dev")}
    right: dict[str, list[bool]] = {name: [] for name in NAMES}
    for file, label in truth.items():
        for name, value in expected(label).items():
            right[name].append(same(name, found[file][name], value))
    scores = {name: 100 * sum(marks) / len(marks) for name, marks in right.items()}
    scores["mean"] = sum(scores.values()) / len(scores)
    print("Rules on receipts:", ", ".join(f"{name} {score:.1f}%" for name, score in scores.items()))
    return {name: round(score, 1) for name, score in scores.items()}


def learned(title: str, data: Path, model: Path, pages: int | None = None) -> dict[str, float]:
    """Learn from the first `pages` of train/ and score on dev/."""
    labels = dict(list(json.loads((data / "train-fields.json").read_bytes()).items())[:pages])
    model.with_suffix(".json").write_text(json.dumps(labels))
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    ocr_bridge("learn-fields", data / "train", model.with_suffix(".json"), "--out", model, "--json")
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    (scores,) = ocr_bridge("evaluate", data / "dev", "--model", model, "--json")
    by_field = scores.pop("fields")
    print(
        f"{title}, learnt from {len(labels)} pages in {seconds:.0f} CPU seconds: "
        f"F1 {scores['f1']:.1f} "
        f"(precision {scores['precision']:.1f}, recall {scores['recall']:.1f}). "
        f"{scores['sure']:.0f}% are sure, and {scores['sure_precision']:.1f}% of those right. "
        f"Calibration error {scores['calibration_error']:.1f} points."
    )
    print("   ", ", ".join(f"{name} {row['f1']:.0f}" for name, row in by_field.items()))
    return scores | {"cpu_seconds": round(seconds)}


def milliseconds_a_page(model: Path, folder: Path) -> float:
    """The CPU time that the model adds to reading a page."""
    with Batch() as batch:
        read = [result.outcome for result in batch.read(sorted(folder.glob("*.jpg")))]
    pages = [page for page in read if isinstance(page, Page)]
    extractor = LearnedExtractor.open(model)
    start = time.process_time()
    extractor.values(pages)
    milliseconds = 1000 * (time.process_time() - start) / len(pages)
    print(f"The model adds {milliseconds:.1f} ms of CPU time to a page.")
    return round(milliseconds, 1)


FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--receipts", type=FOLDER)
@click.option("--photos", type=FOLDER)
def main(receipts: Path | None, photos: Path | None) -> None:
    results: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        if receipts:
            results["rules"] = by_rules(receipts)
        if photos:
            results["photos"] = learned("Photos", photos, scratch / "all")
            results["photos_few"] = learned("Photos", photos, scratch / "few", FEW_PAGES)
            results["ms_per_page"] = milliseconds_a_page(scratch / "all", photos / "dev")
        write_forms(scratch / "forms" / "train", range(FEW_PAGES))
        write_forms(scratch / "forms" / "dev", range(1000, 1000 + FEW_PAGES))
        results["forms"] = learned("Generated forms", scratch / "forms", scratch / "model")
    print(json.dumps(results))


if __name__ == "__main__":
    main()

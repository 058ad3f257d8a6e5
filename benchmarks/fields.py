"""How often `ocr-bridge fields` is right.

    python -m benchmarks.fields RECEIPTS LABELS.json

LABELS.json maps each file name to its `company`, `date` and `total`, as SROIE gives them.
"""

import json
import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click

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


@click.command(help=__doc__)
@click.argument("receipts", type=click.Path(exists=True, path_type=Path))
@click.argument("labels", type=click.Path(exists=True, path_type=Path))
@click.option("--engine", default="native")
def main(receipts: Path, labels: Path, engine: str) -> None:
    truth = json.loads(labels.read_bytes())
    command = [sys.executable, "-m", "ocr_bridge.cli", "fields", "--engine", engine]
    output = subprocess.run([*command, *truth], cwd=receipts, stdout=subprocess.PIPE).stdout
    found = {line["file"]: line for line in map(json.loads, output.splitlines())}
    right: dict[str, list[bool]] = {name: [] for name in NAMES}
    for file, label in truth.items():
        for name, value in expected(label).items():
            right[name].append(same(name, found.get(file, {}).get(name), value))
    scores = {name: 100 * sum(marks) / len(marks) for name, marks in right.items()}
    for name, marks in right.items():
        print(f"{name:<8}{sum(marks):>4} of {len(marks):<4}{scores[name]:6.1f}%")
    scores["mean"] = sum(scores.values()) / len(scores)
    print(f"{'mean':<20}{scores['mean']:6.1f}%")
    print(json.dumps({"receipts": len(truth)} | {k: round(v, 1) for k, v in scores.items()}))


if __name__ == "__main__":
    main()

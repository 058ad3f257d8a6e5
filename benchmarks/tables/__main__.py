"""Tables found on real pages, and pages a second on one core.

    python -m benchmarks.tables PAGES TRUTH.json [--peer PYTHON] [--every N]

TRUTH.json has each file name's tables, as `ocr-bridge read --json` prints them. The score is that
of the ICDAR 2013 Table Competition: F1 of each cell's nearest filled neighbours to the right and
below. PYTHON is an interpreter that has what peer.py needs.
"""

import json
import subprocess
import time
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import click

from ocr_bridge.outputs.records import page_record
from ocr_bridge.page import Page
from ocr_bridge.pipeline.batch import Batch

Tables: TypeAlias = list[dict[str, Any]]


def neighbours(tables: Tables) -> Counter[tuple[str, str, str]]:
    found: Counter[tuple[str, str, str]] = Counter()
    for table in tables:
        cells = [cell for cell in table["cells"] if _letters(cell)]
        for lane, order in ("row", "column"), ("column", "row"):
            cells.sort(key=lambda cell: cell[order])
            spans = [range(cell[lane], cell[lane] + cell[f"{lane}_span"]) for cell in cells]
            pairs = {
                pair
                for number in set().union(*spans)
                for pair in pairwise(i for i, span in enumerate(spans) if number in span)
            }
            found.update((lane, _letters(cells[a]), _letters(cells[b])) for a, b in pairs)
    return found


def _letters(cell: dict[str, Any]) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", cell["text"]).upper()))


def f1(truth: list[Tables], found: list[Tables]) -> float:
    pages = list(zip(map(neighbours, truth), map(neighbours, found), strict=True))
    return 200 * sum((a & b).total() for a, b in pages) / sum((a + b).total() for a, b in pages)


def ours(files: list[Path]) -> tuple[list[Tables], float]:
    """With decoding and the sandbox, and without start-up."""
    with Batch(threads=1) as batch:
        list(batch.read(files[:1]))
        start = time.perf_counter()
        pages = [result.outcome for result in batch.read(files)]
        found: list[Tables] = [
            page_record(p).get("tables", []) if isinstance(p, Page) else [] for p in pages
        ]
        return found, time.perf_counter() - start


def peers(files: list[Path], python: str) -> tuple[list[Tables], float]:
    command = [python, "-P", Path(__file__).with_name("peer.py"), *files]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    found = [json.loads(line)["tables"] for line in done.stdout.splitlines()]
    return found, float(done.stderr.split()[-1])


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--peer", metavar="PYTHON")
@click.option("--every", default=1, metavar="N", help="Take only every Nth page.")
def main(pages: Path, truth: Path, peer: str | None, every: int) -> None:
    labelled = sorted(json.loads(truth.read_bytes()).items())[::every]
    files, wanted = [pages / name for name, _ in labelled], [tables for _, tables in labelled]
    results = {"": ours(files)} | ({"peer_": peers(files, peer)} if peer else {})
    figures: dict[str, float] = {"pages": len(files)}
    for prefix, (found, seconds) in results.items():
        score, rate = f1(wanted, found), len(files) / seconds
        print(f"{'img2table' if prefix else 'ocr-bridge':<12}F1 {score:5.1f}{rate:8.2f} pages/s")
        figures |= {f"{prefix}f1": round(score, 2), f"{prefix}pages_per_s": round(rate, 2)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

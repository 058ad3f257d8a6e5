"""Every installed engine on the same labelled data, side by side, each on one core.

    python -m benchmarks.engines DATA [--ignore-case]

Times are those of `ocr-bridge evaluate`: PP-OCR runs on ONNX Runtime, and a page that a peer reads
badly is tried at each turn. They are not the peers' fastest.
"""

import json
import sys
from pathlib import Path

import click

from ocr_bridge import formats
from ocr_bridge.engines import ENGINES
from ocr_bridge.errors import NotInstalled
from ocr_bridge.evaluate import evaluate
from ocr_bridge.pipeline.batch import Batch


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--ignore-case", is_flag=True)
def main(data: Path, ignore_case: bool) -> None:
    labels = formats.load(data)
    columns: dict[str, dict[str, float]] = {}
    for engine in ENGINES:
        try:
            with Batch(engine, threads=1) as batch:
                scores = evaluate(labels, batch, ignore_case=ignore_case)[0]
        except NotInstalled as error:
            print(error, file=sys.stderr)
            continue
        figures = scores.percent | {f"{scores.kind}_per_s": scores.count / scores.seconds}
        columns[engine] = {name: round(value, 2) for name, value in figures.items()}
    print(" " * 14 + "".join(f"{engine:>11}" for engine in columns))
    for name in columns["native"]:
        print(f"{name:<14}" + "".join(f"{column[name]:11.2f}" for column in columns.values()))
    print(json.dumps(columns))


if __name__ == "__main__":
    main()

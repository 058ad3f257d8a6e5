"""The process in which a field model is learnt, so that no worker has to load PyTorch.

It reads its pages from standard input, which keeps them out of any named file, and prints JSON
lines: its progress, and last its report.
"""

import json
import sys
from pathlib import Path

import msgspec

from ocr_bridge.cli.console import complain
from ocr_bridge.errors import DISK_TROUBLE, OcrError
from ocr_bridge.fields.labels import LabelledDocument
from ocr_bridge.fields.schema import Schema


class Order(msgspec.Struct):
    documents: list[LabelledDocument]
    schema: Schema
    seed: int
    out: str


def main() -> None:
    from ocr_bridge.train.field_learning import learn

    def say(line: object) -> None:
        print(json.dumps(line), flush=True)

    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    try:
        say(learn(order.documents, order.schema, Path(order.out), seed=order.seed, progress=say))
    except OcrError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:  # It writes only its own folder, so the disk is full or failing.
        complain(str(error))
        sys.exit(DISK_TROUBLE)


if __name__ == "__main__":
    main()

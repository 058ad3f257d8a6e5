"""Prints img2table's tables as `ocr-bridge read --json` would, and then its seconds on stderr.

It runs in an environment of its own: pip install img2table rapidocr openvino
"""

import json
import sys
import time
from collections import defaultdict
from typing import Any

import cv2
from img2table.document import Image
from img2table.ocr import RapidOCR
from rapidocr import EngineType


def cells_of(table: Any) -> list[dict[str, Any]]:
    """img2table repeats a spanning cell at each place that it covers."""
    places = defaultdict(list)
    for row, cells in enumerate(table.content.values()):
        for column, cell in enumerate(cells):
            box = cell.bbox
            places[box.x1, box.y1, box.x2, box.y2, cell.value or ""].append((row, column))
    return [
        {
            "row": covered[0][0],
            "column": covered[0][1],
            "row_span": covered[-1][0] - covered[0][0] + 1,
            "column_span": covered[-1][1] - covered[0][1] + 1,
            "text": text,
        }
        for (*_, text), covered in places.items()
    ]


def main(files: list[str]) -> None:
    cv2.setNumThreads(1)
    ocr = RapidOCR(
        {
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Det.engine_type": EngineType.OPENVINO,
            "Rec.engine_type": EngineType.OPENVINO,
            "EngineConfig.openvino.inference_num_threads": 1,
        }
    )
    Image(files[0]).extract_tables(ocr, borderless_tables=True)  # Start-up is left out.
    start = time.perf_counter()
    for file in files:
        tables = Image(file).extract_tables(ocr, borderless_tables=True)
        print(json.dumps({"file": file, "tables": [{"cells": cells_of(t)} for t in tables]}))
    print(time.perf_counter() - start, file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])

"""A reading as JSON. Boxes are in the pixels of the upright page."""

from collections.abc import Sequence
from typing import Any

import msgspec

from ocr_bridge import layout
from ocr_bridge.layout import Block
from ocr_bridge.page import Page
from ocr_bridge.scripts import script_of

Record = dict[str, Any]


def dumps(pages: Sequence[Page], source_name: str, **more: object) -> bytes:
    records = [page_record(page, with_blocks=True) for page in pages]
    return msgspec.json.encode({"file": source_name, **more, "pages": records})


def page_record(page: Page, *, with_blocks: bool = False) -> Record:
    words = [
        {"text": w.text, "box": w.box, "confidence": w.confidence, "script": script_of(w.text)}
        for w in page.words
    ]
    size = {"width": page.width, "height": page.height}
    record: Record = {"page": page.number, **size, "rotation": page.rotation, "words": words}
    blocks = layout.blocks(page) if with_blocks or page.tables else []
    if with_blocks:
        record["blocks"] = list(map(_block, blocks))
    if tables := [_table(block) for block in blocks if block.kind == "table"]:
        record["tables"] = tables
    if page.unread:
        record["unread"] = page.unread
    return record


def _block(block: Block) -> Record:
    optional = {"level": block.level, "marker": block.marker}
    given = {name: value for name, value in optional.items() if value}
    return {"kind": block.kind, "box": block.box, "text": block.text, **given}


def _table(block: Block) -> Record:
    names = "row", "column", "row_span", "column_span", "text", "box"
    cells = [{name: getattr(cell, name) for name in names} for cell in block.cells]
    return {"box": block.box, "cells": cells}

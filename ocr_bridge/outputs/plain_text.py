"""Text line for line, with an empty line between blocks and a form feed between pages."""

from collections.abc import Iterator, Sequence

from ocr_bridge import layout
from ocr_bridge.outputs.flow import flowing_blocks, grid
from ocr_bridge.page import Page


def dumps(pages: Sequence[Page], source_name: str) -> bytes:
    return "\f".join("\n".join(_lines(page)) + "\n" for page in pages).encode()


def _lines(page: Page) -> Iterator[str]:
    before = None
    for block in flowing_blocks(page):
        if before and not before.kind == block.kind == "list_item":
            yield ""
        if block.kind == "table":
            yield from map("\t".join, grid(block))
        else:
            yield from layout.text_lines(block.words)
        before = block

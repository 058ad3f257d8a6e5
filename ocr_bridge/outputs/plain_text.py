"""Text line for line, with empty lines around paragraphs and a form feed between pages."""

from collections.abc import Iterator, Sequence

from ocr_bridge import layout
from ocr_bridge.layout import Block
from ocr_bridge.outputs.flow import flowing_blocks, grid
from ocr_bridge.page import Page


def dumps(pages: Sequence[Page], source_name: str) -> bytes:
    return "\f".join("\n".join(_lines(page)) + "\n" for page in pages).encode()


def _lines(page: Page) -> Iterator[str]:
    before = None
    for block in flowing_blocks(page):
        if before and _stand_apart(before, block):
            yield ""
        if block.kind == "table":
            yield from map("\t".join, grid(block))
        else:
            yield from layout.text_lines(block.words)
        before = block


def _stand_apart(above: Block, below: Block) -> bool:
    """Neither a list nor a run of lone lines, as on a receipt, is double-spaced."""
    is_list = above.kind == below.kind == "list_item"
    return not is_list and len(above.lines) + len(below.lines) > 2

"""Markdown with GitHub's tables. Whatever was on the page stays text, never markup or HTML."""

import re
from collections.abc import Iterator, Sequence

from ocr_bridge.layout import Block
from ocr_bridge.outputs.flow import flowing_blocks, grid
from ocr_bridge.page import Page

# An ampersand is markup only where it begins an entity.
MARKUP = re.compile(r"[\\`*_\[\]<|~#]|&(?=#?\w+;)")
# These open a list or a quotation, or underline a heading, but only at the start of a line.
OPENS_BLOCK = re.compile(r"^(?=[-+=>])|^\d+(?=[.)](\s|$))")
NUMBERED = re.compile(r"[0-9]{1,9}[.)]")
LINE_BREAK = "  \n"


def dumps(pages: Sequence[Page], source_name: str) -> bytes:
    return "".join(part for page in pages for part in _parts(page)).lstrip("\n").encode()


def _parts(page: Page) -> Iterator[str]:
    before = None
    for block in flowing_blocks(page):
        if not (before and before.kind == block.kind == "list_item"):
            yield "\n"
        yield _written(block) + "\n"
        before = block


def _written(block: Block) -> str:
    match block.kind:
        case "heading":
            return f"{'#' * block.level} {_escaped(block.text)}"
        case "list_item":
            return _list_item(block)
        case "table":
            head, *body = ([_inline(text) for text in row] for row in grid(block))
            rows = head, ["---"] * len(head), *body
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case _:
            return _escaped(block.text)


def _list_item(block: Block) -> str:
    """Markdown counts only in digits, so a marker such as "(a)" stays in the text."""
    marker, text = block.marker, block.text
    if not NUMBERED.fullmatch(marker):
        marker, text = "-", f"{marker} {text}" if any(map(str.isalnum, marker)) else text
    return f"{marker} " + _escaped(text).replace("\n", "\n" + " " * (len(marker) + 1))


def _escaped(text: str) -> str:
    lines = (OPENS_BLOCK.sub(r"\g<0>\\", _inline(line)) for line in text.split("\n"))
    return LINE_BREAK.join(lines)


def _inline(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

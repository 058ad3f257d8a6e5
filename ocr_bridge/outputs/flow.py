"""A page's blocks as running text needs them."""

from dataclasses import replace

from ocr_bridge import layout
from ocr_bridge.layout import Block
from ocr_bridge.page import Page


def flowing_blocks(page: Page) -> list[Block]:
    """A block that ends in the middle of a word, as a column may, goes on in the next one."""
    blocks: list[Block] = []
    for block in layout.blocks(page):
        if blocks and blocks[-1].kind != "table" and block.kind == "paragraph":
            before = blocks[-1]
            halves = before.words[-1], block.words[0]
            whole, *others = layout.whole_words(halves)
            if not others:
                start = before.text.removesuffix(halves[0].text)
                text = start + whole.text + block.text.removeprefix(halves[1].text)
                blocks[-1] = replace(before, words=before.words + block.words, text=text)
                continue
        blocks.append(block)
    return blocks


def grid(table: Block) -> list[list[str]]:
    """The text of a table, row by row. A cell that spans several places has it in the first."""
    height = max(cell.row + cell.row_span for cell in table.cells)
    width = max(cell.column + cell.column_span for cell in table.cells)
    texts = {(cell.row, cell.column): cell.text for cell in table.cells}
    return [[texts.get((row, column), "") for column in range(width)] for row in range(height)]

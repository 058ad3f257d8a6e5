"""A page as the extractor sees it: tokens, row by row and from left to right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ocr_bridge.fields.rows import part_of, rows_of
from ocr_bridge.languages import CURRENCY_SIGNS
from ocr_bridge.page import Box, Page

# Where a value may begin or end inside a word, as in "Tel:5550100", "3.49F" and "3@1.49".
SEAM = re.compile(
    r"(?<=[^\W\d][:#.])(?=[\d(])|(?<=[^\W\d]:)(?=\w)|(?<=\d[.,]\d\d)(?=-?[^\W\d])"
    r"|(?<=[@)=])(?=\d)|(?<=\.{3})(?=[^.])"
    rf"|(?:(?<=\w)|(?<=\w-))(?=[{CURRENCY_SIGNS}])"
)


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a part of one. A `glued` token continues the word of the token before it."""

    text: str
    box: Box
    height: float
    confidence: float
    row: int
    cell: int
    glued: bool


def tokens_of(page: Page) -> list[Token]:
    cells = ((number, cell) for number, row in enumerate(rows_of(page)) for cell in row.cells)
    tokens = []
    for index, (row, cell) in enumerate(cells):
        for word in cell.words:
            seams = [seam.start() for seam in SEAM.finditer(word.text)]
            for start, end in pairwise([0, *seams, len(word.text)]):
                part = part_of(word, start, end)
                glued = start > 0
                tokens.append(
                    Token(part.text, part.box, cell.height, word.confidence, row, index, glued)
                )
    return tokens


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(token.text if token.glued else f" {token.text}" for token in tokens).strip()


def box_around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)

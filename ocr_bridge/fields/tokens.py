"""A page as the extractor sees it: tokens, row by row and from left to right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ocr_bridge.fields.rows import rows_of
from ocr_bridge.page import Box, Page, Word, box_of

# Where a value may begin or end inside a word, as in "Tel:5550100", "3.49F" and "3@1.49".
SEAM = re.compile(
    r"(?<=[^\W\d][:#.])(?=[\d(])|(?<=[^\W\d]:)(?=\w)|(?<=\d[.,]\d\d)(?=-?[^\W\d])"
    r"|(?<=[@)=])(?=\d)|(?<=\w)(?=[$€£])|(?<=\w-)(?=[$€£])|(?<=\.{3})(?=[^.])"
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
                text, box = word.text[start:end], _box_of_part(word, start, end)
                tokens.append(Token(text, box, cell.height, word.confidence, row, index, start > 0))
    return tokens


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(token.text if token.glued else f" {token.text}" for token in tokens).strip()


def box_around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _box_of_part(word: Word, start: int, end: int) -> Box:
    """The letters are taken to be equally wide."""
    if end - start == len(word.text):
        return word.box
    top_left, top_right, bottom_right, bottom_left = word.quad
    a, b, c, d = (
        (left[0] + share * (right[0] - left[0]), left[1] + share * (right[1] - left[1]))
        for left, right in ((top_left, top_right), (bottom_left, bottom_right))
        for share in (start / len(word.text), end / len(word.text))
    )
    return box_of((a, b, d, c))

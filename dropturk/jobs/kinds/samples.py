"""A made-up receipt for previews, drawn as SVG so that a preview shows nobody's data."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from ocr_bridge.page import Word, quad_of

RECEIPT = [
    "CORNER MARKET",
    "Receipt 0012 14/03/2026",
    "Oat milk 2.40",
    "Rye bread 3.10",
    "Total 5.50",
]
MISREAD = {"0012": "OO12", "milk": "mi1k"}
LETTER, LINE, MARGIN = 18, 52, 40
PAGE_SIZE = (500, 340)


class Sample(NamedTuple):
    word: Word
    image: str
    reading: str


def words() -> list[Sample]:
    samples = []
    for line, row in enumerate(RECEIPT):
        left, top = MARGIN, MARGIN + LINE * line
        for text in row.split():
            width = LETTER * len(text)
            word = Word(text, quad_of(left - 3, top, left + width + 3, top + 34), line=line)
            image = drawing([word], left - 10, top - 6, width + 20, 46)
            samples.append(Sample(word, image, MISREAD.get(text, text)))
            left += width + LETTER
    return samples


def drawing(shown: Sequence[Word], left: int, top: int, width: int, height: int) -> str:
    texts = "".join(
        f'<text x="{word.box[0] + 3}" y="{word.box[3] - 8}" textLength="{LETTER * len(word.text)}">'
        f"{word.text}</text>"
        for word in shown
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}" '
        f'width="{width}" height="{height}" font-family="Courier New, monospace" font-size="30" '
        f'fill="#333"><path d="M0 0h999v999H0z" fill="#f8f5ec"/>{texts}</svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"

"""ICDAR 2015: a text file for each page, a line for each box: x1,y1,...,x4,y4,text.

The competition's `gt_NAME.txt` files may wrap text in quotes. In a plain `NAME.txt`, as SROIE and
most converters write it, a quote is part of the text.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import corners, pixels, points_of
from ocr_bridge.formats.records import ExportPage, LabelledPage, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import is_one_line
from ocr_bridge.page import Word

IGNORED = "###"
PREFIX = "gt_"
FIRST_LINE = re.compile(r"(\s*-?[\d.]+\s*,){7}")


def read(source: Source) -> Labels:
    words = []
    for number, line in source.lines():
        cells = line.split(",", 8)
        try:
            if len(cells) < 8:
                raise ValueError
            quad = corners(points_of(cells[:8]))
        except ValueError as error:
            raise BadFile(
                f"{source.where(number)}: expected x1,y1,x2,y2,x3,y3,x4,y4 and then the text."
            ) from error
        text = "".join(cells[8:]).strip()
        if text == IGNORED:
            text = ""
        elif source.name.startswith(PREFIX) and _is_wrapped(text):
            text = re.sub(r'\\(["\\])', r"\1", text[1:-1])
        words.append(Word(text, quad, line=number))
    image = Path(source.stem.removeprefix(PREFIX))  # The labels do not give its extension.
    return Labels(pages=[LabelledPage.of(image, words, marks_unreadable=True, where=source.name)])


def write(pages: Iterable[ExportPage], bundle: Bundle, inside: str = "") -> None:
    for out in pages:
        lines = "".join(map(_line, out.page.words))
        bundle.add(f"{out.folder}/{inside}{out.name}", out.image)
        bundle.add(f"{out.folder}/{inside}{PREFIX}{out.stem}.txt", lines.encode())


def _line(word: Word) -> str:
    text = word.text
    if not text or not is_one_line(text):
        text = IGNORED
    elif text == IGNORED or _is_wrapped(text):
        text = '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
    return "".join(f"{x},{y}," for x, y in pixels(word.quad)) + text + "\n"


def _is_wrapped(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'

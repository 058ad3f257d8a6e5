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
from ocr_bridge.formats.text import confidence_of, is_one_line
from ocr_bridge.page import Word

IGNORED = "###"
PREFIX = "gt_"
FIRST_LINE = re.compile(r"(\s*-?[\d.]+\s*,){7}")
# Later competitions put a column before the text: MLT the script, RCTW a difficulty, and result
# files a confidence. It counts as one only if every line of the file has it.
EXTRA_COLUMN = re.compile(
    r"(Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols|null|0\.\d+|1\.0),"
    r'|[01],(?=".*"$)'
)
MORE_POINTS = re.compile(r"(-?\d+,){4}")


def read(source: Source) -> Labels:
    quads, texts = [], []
    for number, line in source.lines():
        cells = line.split(",", 8)
        try:
            if len(cells) < 8:
                raise ValueError
            quads.append(corners(points_of(cells[:8])))
        except ValueError as error:
            raise BadFile(
                f"{source.where(number)}: expected x1,y1,x2,y2,x3,y3,x4,y4 and then the text."
            ) from error
        texts.append("".join(cells[8:]).strip())
    if texts and all(map(MORE_POINTS.match, texts)):
        raise BadFile(f"{source.name}: its boxes have more than the four corners of ICDAR 2015.")
    may_be_wrapped = source.name.startswith(PREFIX)
    confidences = [1.0] * len(texts)
    if all(map(EXTRA_COLUMN.match, texts)):
        may_be_wrapped |= all(text[1:3] == ',"' for text in texts)
        columns = (text.partition(",")[0] for text in texts)
        confidences = [confidence_of(column) if "." in column else 1.0 for column in columns]
        texts = [text.partition(",")[2].replace(f'"{IGNORED}"', IGNORED) for text in texts]
    words = [
        Word(_text(text, may_be_wrapped), quad, confidence, line)
        for line, (text, quad, confidence) in enumerate(zip(texts, quads, confidences, strict=True))
    ]
    image = Path(source.stem.removeprefix(PREFIX))  # The labels do not give its extension.
    return Labels(pages=[LabelledPage.of(image, words, marks_unreadable=True, where=source.name)])


def _text(written: str, may_be_wrapped: bool) -> str:
    if written == IGNORED:
        return ""
    if may_be_wrapped and _is_wrapped(written):
        return re.sub(r'\\(["\\])', r"\1", written[1:-1])
    return written


def write(pages: Iterable[ExportPage], bundle: Bundle, inside: str = "") -> None:
    for out in pages:
        lines = "".join(map(_line, out.page.words))
        bundle.add(f"{out.folder}/{inside}{out.name}", out.image)
        bundle.add(f"{out.folder}/{inside}{PREFIX}{out.stem}.txt", lines.encode())


def _line(word: Word) -> str:
    text = word.text
    if not text or not is_one_line(text):
        text = IGNORED
    elif (
        text == IGNORED or _is_wrapped(text) or EXTRA_COLUMN.match(text) or MORE_POINTS.match(text)
    ):
        text = '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
    return "".join(f"{x},{y}," for x, y in pixels(word.quad)) + text + "\n"


def _is_wrapped(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'

"""Reads the words on lines that were found on a page, each with its box."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.imaging import Pixels
from ocr_bridge.page import Word
from ocr_bridge.recognize.ctc import Token
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.recognize.strips import HEIGHT
from ocr_bridge.scripts import flip_right_to_left
from ocr_bridge.wordinator import Wordinator, extents, is_noise, shows_through

# A line is cut this many text heights high, and with this margin at each end.
SPAN, MARGIN = 1.25, 0.6
# Typists often leave out the space after a comma. It ends the word all the same.
COMMA_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_]{2},)(?=[^\W\d_])")
DOTS = ".·…"
LEADER = re.compile(f"[{DOTS}]{{7,}}")


class LineReader:
    def __init__(self, recognizer: Recognizer, wordinator: Wordinator, grey: Pixels) -> None:
        self._recognizer, self._wordinator, self._grey = recognizer, wordinator, grey
        self._strong_contrast = 0

    def read(self, lines: Sequence[Line]) -> list[list[Word]]:
        """The words of each line, which are none if it is dirt or the back of the page."""
        strips = [self._cut(line, -MARGIN * line.height, line.length + MARGIN * line.height) for line in lines]
        contrasts = [int(strip.max() - strip.min()) for strip in strips]
        if lines and not self._strong_contrast:
            self._strong_contrast = max(1, sorted(contrasts)[len(lines) * 3 // 4])
        found: list[list[Word]] = [[] for _ in lines]
        for i, chances, columns in self._recognizer.scan(strips):
            line, tokens = lines[i], self._wordinator.tokens(chances)
            paleness = contrasts[i] / self._strong_contrast
            if not tokens or is_noise(tokens, line) or shows_through(tokens, paleness):
                continue
            margin = MARGIN * line.height
            step = columns / strips[i].shape[1] * (line.length + 2 * margin)
            placed = zip(tokens, extents(tokens, line, -margin, step), strict=True)
            found[i] = [word for token, extent in placed for word in self._words(line, token, *extent)]
        return found

    def _cut(self, line: Line, start: float, end: float) -> np.ndarray:
        return line.cut(self._grey, start, end, SPAN * line.height, HEIGHT)

    def _words(self, line: Line, token: Token, start: float, end: float) -> Iterator[Word]:
        """Usually one. Leader dots are left out, and a comma between words parts them."""
        text = token.text
        if text[-1] in DOTS and self._has_leader(line, end, 1):
            text = text.rstrip(DOTS).ljust(len(text))
        if text[0] in DOTS and self._has_leader(line, start, -1):
            text = text.lstrip(DOTS).rjust(len(text))
        text = LEADER.sub(lambda dots: " " * len(dots[0]), text)
        confidence = self._recognizer.confidence(token.text, token.chance)
        if text == token.text and "," not in text[:-1]:
            yield Word(as_typed(text), line.quad(start, end), confidence)
            return
        cuts = [] if text.isupper() else [m.start() for m in COMMA_BETWEEN_WORDS.finditer(text)]
        pitch = (end - start) / len(text)
        for first, last in pairwise([0, *cuts, len(text)]):
            for part in re.finditer(r"\S+", text[first:last]):
                left, right = (start + (first + at) * pitch for at in part.span())
                yield Word(as_typed(part[0]), line.quad(left, right), confidence)

    def _has_leader(self, line: Line, edge: float, direction: int) -> bool:
        """Whether nothing but a row of dots lies just beyond this place on the line."""
        start, end = sorted((edge, edge + direction * 3 * line.height))
        strip = self._cut(replace(line, bend=(float(np.polyval(line.bend, edge)),)), start, end)[5:-3]
        contrast = cv2.absdiff(strip, np.full_like(strip, np.median(strip)))
        ink = (contrast > max(0.45 * contrast.max(), 0.15 * self._strong_contrast)).view(np.uint8)
        _, tops, widths, heights, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
        is_dot = (np.maximum(widths, heights) <= HEIGHT / 4) & (tops > len(strip) / 3)
        return bool(is_dot.sum() >= 3 and is_dot.all())


def as_typed(text: str) -> str:
    return unicodedata.normalize("NFC", flip_right_to_left(text))

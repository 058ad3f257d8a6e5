"""Reads the words on lines that were found on a page, each with its box."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

import cv2
import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.imaging import Pixels
from ocr_bridge.page import Word
from ocr_bridge.recognize.alphabet import BLANK
from ocr_bridge.recognize.ctc import Token
from ocr_bridge.recognize.frames import Frames
from ocr_bridge.recognize.page_letters import PageLetters
from ocr_bridge.recognize.pitch import PagePitch
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.recognize.strips import HEIGHT
from ocr_bridge.scripts import flip_right_to_left
from ocr_bridge.wordinator import Wordinator, extents, is_noise, shows_through

# From where to where along a line.
Span: TypeAlias = tuple[float, float]

# A line is cut this many text heights high, and with this margin at each end.
SPAN, MARGIN = 1.25, 0.35
# Beside black print, the detector sees only bits of text that has less than this of its contrast.
FAINT = 0.25
# Typists often leave out the space after a comma. It ends the word all the same.
COMMA_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_]{2},)(?=[^\W\d_])")
NOT_SPACES = re.compile(r"\S+")
DOTS = ".·…"
LEADER = re.compile(f"[{DOTS}]{{7,}}")


class LineReader:
    def __init__(self, recognizer: Recognizer, wordinator: Wordinator, grey: Pixels) -> None:
        self._recognizer, self.wordinator, self._grey = recognizer, wordinator, grey
        # The lines that read well although they are far paler than the page's print.
        self.pale_lines: list[Line] = []
        self._strong_contrast = 0.0
        self._knows_language = False
        self._letters = PageLetters(recognizer.alphabet.characters)
        self._pitch = PagePitch()

    def read(self, lines: Sequence[Line], *, guessed: bool = False) -> list[list[Word]]:
        """The words of each line, which are none if it is dirt or the back of the page."""
        strips = [
            self._cut(line, -MARGIN * line.height, line.length + MARGIN * line.height)
            for line in lines
        ]
        contrasts = [lightest - darkest for darkest, lightest, _, _ in map(cv2.minMaxLoc, strips)]
        if lines and not self._strong_contrast:
            self._strong_contrast = max(1, sorted(contrasts)[len(lines) * 3 // 4])
        found: list[list[Word]] = [[] for _ in lines]
        # A guess only counts if it reads surely, so a doubtful one needs no second opinion.
        scans = self._recognizer.scan(strips, self._letters, self._pitch, not guessed)
        for batch, frames, columns in scans:
            if not self._knows_language:  # The first batch has the longest lines.
                self.wordinator, self._knows_language = self.wordinator.for_page(frames), True
            if guessed:
                _blank_out_hopeless(frames)
            for i, tokens, span, width in zip(
                batch, self.wordinator.tokens(frames), frames.lines, columns, strict=True
            ):
                line, paleness = lines[i], contrasts[i] / self._strong_contrast
                if tokens and not (is_noise(tokens, line) or shows_through(tokens, paleness)):
                    margin = MARGIN * line.height
                    step = width / strips[i].shape[1] * (line.length + 2 * margin)
                    spans = extents(tokens, line, -margin - span.start * step, step)
                    found[i] = list(self._words(line, tokens, spans))
                    if paleness < FAINT and any(word.confidence > 0.8 for word in found[i]):
                        self.pale_lines.append(line)
        return found

    def _words(self, line: Line, tokens: list[Token], spans: list[Span]) -> Iterator[Word]:
        texts = self._without_leaders(line, tokens, spans)
        for token, text, span in zip(tokens, texts, spans, strict=True):
            confidence = self._recognizer.confidence(token.text, token.chance)
            for part, ends in _words_in(text, *span):
                yield Word(as_typed(part), line.quad(*ends), confidence)

    def _cut(self, line: Line, start: float, end: float) -> np.ndarray:
        return line.cut(self._grey, start, end, SPAN * line.height, HEIGHT)

    def _without_leaders(self, line: Line, tokens: list[Token], spans: list[Span]) -> Iterator[str]:
        """Each token's text, with spaces in place of the dots that lead the eye along a row."""
        for i, token in enumerate(tokens):
            if not any(dot in token.text for dot in DOTS):
                yield token.text
                continue
            (start, end), after = spans[i], spans[i + 1][0] if i + 1 < len(spans) else math.inf
            text, nearby = token.text, tokens[max(i - 1, 0) : i + 2]
            among_dots = any(other.text[0] in DOTS for other in nearby)
            if (
                text[-1] in DOTS
                and (among_dots or after - end > line.height)
                and self._has_leader(line, end, 1)
            ):
                text = text.rstrip(DOTS).ljust(len(text))
            if text[0] in DOTS and self._has_leader(line, start, -1):
                text = text.lstrip(DOTS).rjust(len(text))
            yield LEADER.sub(lambda dots: " " * len(dots[0]), text)

    def _has_leader(self, line: Line, edge: float, direction: int) -> bool:
        """Whether nothing but a row of dots lies just beyond this place on the line."""
        start, end = sorted((edge, edge + direction * 4 * line.height))
        strip = self._cut(replace(line, bend=(line.sag(edge),)), start, end)[5:-3]
        contrast = cv2.absdiff(strip, np.full_like(strip, np.median(strip)))
        ink = (contrast > max(0.45 * contrast.max(), 0.15 * self._strong_contrast)).view(np.uint8)
        _, tops, widths, heights, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
        is_dot = (np.maximum(widths, heights) <= HEIGHT / 4) & (tops > len(strip) / 3)
        return bool(is_dot.sum() >= 3 and is_dot.all())


def _blank_out_hopeless(frames: Frames) -> None:
    """Most guessed lines are dirt, and searching the lexicon for what dirt says is slow."""
    is_doubtful = frames.chances[np.arange(len(frames.path)), frames.path] < 0.6
    for line in frames.lines:
        if np.count_nonzero(is_doubtful[line]) > 1 + 0.3 * np.count_nonzero(frames.path[line]):
            frames.path[line] = BLANK


def _words_in(text: str, start: float, end: float) -> list[tuple[str, Span]]:
    """Usually one, unless leader dots or a comma part it. Each gets its share of the span."""
    if " " not in text and "," not in text[:-1]:
        return [(text, (start, end))]
    cuts = [] if text.isupper() else [comma.start() for comma in COMMA_BETWEEN_WORDS.finditer(text)]
    pitch = (end - start) / len(text)
    return [
        (part[0], (start + part.start() * pitch, start + part.end() * pitch))
        for first, last in pairwise([0, *cuts, len(text)])
        for part in NOT_SPACES.finditer(text, first, last)
    ]


def as_typed(text: str) -> str:
    return unicodedata.normalize("NFC", flip_right_to_left(text))

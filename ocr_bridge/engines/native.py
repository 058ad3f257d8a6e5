"""The bundled engine: a learned detector and a CTC recogniser on ONNX Runtime."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ocr_bridge.detect.learned import LearnedDetector
from ocr_bridge.detect.lines import Line
from ocr_bridge.detect.mser import MserDetector
from ocr_bridge.detect.order import reading_order
from ocr_bridge.imaging import Pixels, to_grey, turn
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.orient import find_rotation, turn_for
from ocr_bridge.page import Page, Quad, Reading, Word
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.recognize.strips import HEIGHT
from ocr_bridge.recognize.trim import trim
from ocr_bridge.scripts import flip_right_to_left
from ocr_bridge.wordinator import Wordinator, extents, is_noise, shows_through

# A line is cut this many text heights high, and with this margin at each end.
SPAN, MARGIN = 1.25, 0.6


class NativeEngine:
    def __init__(self, model: Path | None = None, threads: int = 1, mser: bool = False) -> None:
        folder = ModelFolder.open(model)
        self.detector = MserDetector() if mser else LearnedDetector(folder, threads)
        self.recognizer = Recognizer(folder, threads)
        self.wordinator = Wordinator(self.recognizer.alphabet, folder.lexicon())

    def read(self, image: Pixels, *, orient: bool = True) -> Page:
        grey = to_grey(image)
        lines, rotation = self.detector.find(grey), 0
        if orient:
            rotation = find_rotation(
                lines, lambda sample: list(map(_legibility, self._read_lines(grey, sample)))
            )
        if rotation:
            grey = turn(grey, rotation)
            lines = self.detector.find(grey)
        found = [(line, words) for line, words in self._read_either_way(grey, lines) if words]
        height, width = grey.shape
        words = [
            replace(word, quad=_clipped(word.quad, width, height), line=number)
            for number, row in enumerate(reading_order([line for line, _ in found]))
            for i in row
            for word in found[i][1]
        ]
        return Page(width, height, tuple(words), rotation)

    def recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        readings = [Reading("", 0.0)] * len(crops)
        for i, chances in self.recognizer.chances([trim(to_grey(crop)) for crop in crops]):
            tokens = self.wordinator.tokens(chances)
            text = _as_typed(" ".join(token.text for token in tokens))
            sure = [self.recognizer.confidence(token.text, token.chance) for token in tokens]
            blank = self.recognizer.confidence("", float(chances[:, 0].prod()))
            readings[i] = Reading(text, math.prod(sure) if tokens else blank)
        return readings

    def _read_either_way(self, grey: Pixels, lines: list[Line]) -> list[tuple[Line, list[Word]]]:
        """On an upright page, a line that seems to run another way is tried from both ends."""
        odd = [i for i, line in enumerate(lines) if turn_for(line)]
        tries = lines + [lines[i].reversed() for i in odd]
        found = list(zip(tries, self._read_lines(grey, tries), strict=True))
        for i, other in zip(odd, found[len(lines) :], strict=True):
            favour = 1.5 if turn_for(other[0]) == 0 else 1
            if favour * _legibility(other[1]) >= _legibility(found[i][1]):
                found[i] = other
        return found[: len(lines)]

    def _read_lines(self, grey: Pixels, lines: list[Line]) -> list[list[Word]]:
        margins = [MARGIN * line.height for line in lines]
        strips = [
            line.cut(grey, -margin, line.length + margin, SPAN * line.height, HEIGHT)
            for line, margin in zip(lines, margins, strict=True)
        ]
        found: list[list[Word]] = [[] for _ in lines]
        contrasts = [int(strip.max() - strip.min()) for strip in strips]
        strong = sorted(contrasts)[len(lines) * 3 // 4] if lines else 0
        for i, chances, columns in self.recognizer.scan(strips):
            line, tokens = lines[i], self.wordinator.tokens(chances)
            if (
                not tokens
                or is_noise(tokens, line)
                or shows_through(tokens, contrasts[i] / max(strong, 1))
            ):
                continue
            step = columns / strips[i].shape[1] * (line.length + 2 * margins[i])
            found[i] = [
                Word(
                    _as_typed(token.text),
                    line.quad(*extent),
                    self.recognizer.confidence(token.text, token.chance),
                )
                for token, extent in zip(
                    tokens, extents(tokens, line, -margins[i], step), strict=True
                )
            ]
        return found


def _as_typed(text: str) -> str:
    return unicodedata.normalize("NFC", flip_right_to_left(text))


def _legibility(words: list[Word]) -> float:
    return sum(word.confidence * sum(map(str.isalnum, word.text)) for word in words)


def _clipped(quad: Quad, width: int, height: int) -> Quad:
    a, b, c, d = ((min(max(x, 0.0), width), min(max(y, 0.0), height)) for x, y in quad)
    return a, b, c, d

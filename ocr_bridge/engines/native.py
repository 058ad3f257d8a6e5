"""The bundled engine: a learned detector and a CTC recogniser on ONNX Runtime."""

import math
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ocr_bridge.detect.initials import Initial, find_initials, without_initials
from ocr_bridge.detect.learned import LearnedDetector
from ocr_bridge.detect.lines import LONGEST, Line
from ocr_bridge.detect.mser import MserDetector
from ocr_bridge.engines.initials import is_initial, with_initials
from ocr_bridge.engines.line_reader import LineReader, as_typed
from ocr_bridge.engines.runs import (
    legibility,
    not_yet_read,
    read_either_way,
    with_lines,
    with_missed_ink,
)
from ocr_bridge.imaging import Pixels, decolorize, turn
from ocr_bridge.layout.arrange import arrange
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.orient import find_rotation
from ocr_bridge.page import Page, Quad, Reading, Word
from ocr_bridge.recognize import views
from ocr_bridge.recognize.alphabet import BLANK
from ocr_bridge.recognize.lexicon import Lexicons
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.recognize.trim import trim
from ocr_bridge.wordinator import Wordinator


class NativeEngine:
    arranges_words = True

    def __init__(self, model: Path | None = None, threads: int = 1, mser: bool = False) -> None:
        folder = ModelFolder.open(model)
        self.detector = MserDetector() if mser else LearnedDetector(folder, threads)
        self.recognizer = Recognizer(folder, threads)
        self.wordinator = Wordinator(self.recognizer.alphabet, Lexicons(folder))

    def read(self, image: Pixels, *, orient: bool = True) -> Page:
        grey = decolorize(image)
        lines = self.detector.find(grey)
        rotation = self._rotation(grey, lines) if orient else 0
        if rotation:
            grey = turn(grey, rotation)
            lines = self.detector.find(grey)
        if initials := self._read_initials(grey, lines):
            grey = without_initials(grey, [initial for initial, _ in initials])
            lines = self.detector.find(grey)
        reader = LineReader(self.recognizer, self.wordinator, grey)
        runs = read_either_way(reader, lines)
        runs = with_lines(reader, runs, self.detector.find_pale(grey, reader.pale_lines))
        runs = with_lines(reader, runs, not_yet_read(self.detector.find_large(grey, lines), runs))
        runs, unread = with_missed_ink(grey, reader, runs)
        runs = with_initials(runs, initials, reader.wordinator.is_listed)
        height, width = grey.shape
        words = [
            Word(word.text, _clipped(word.quad, width, height), word.confidence, number)
            for number, run in enumerate(runs)
            for word in run.words
        ]
        return arrange(Page(width, height, tuple(words), rotation, unread=tuple(unread)), grey)

    def recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        parts = [[views.with_headroom(p) for p in _parts(trim(decolorize(crop)))] for crop in crops]
        readings = iter(self._with_second_look(list(chain.from_iterable(parts))))
        return [_joined(list(islice(readings, len(each)))) for each in parts]

    def _with_second_look(self, crops: list[Pixels]) -> list[Reading]:
        readings = self._recognize(crops)
        for i, first in enumerate(readings):
            if first.confidence < views.SECOND_LOOK:
                readings[i] = views.consensus(
                    [first, *self._recognize(views.other_views(crops[i]))]
                )
        return readings

    def _recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        readings, confidence = [Reading("", 0.0)] * len(crops), self.recognizer.confidence
        for batch, frames, _ in self.recognizer.scan(crops):
            lines = self.wordinator.tokens(frames, thorough=True)
            for i, tokens, line in zip(batch, lines, frames.lines, strict=True):
                sure = [confidence(token.text, token.chance) for token in tokens]
                sure = sure or [confidence("", float(frames.chances[line, BLANK].prod()))]
                readings[i] = Reading(" ".join(token.text for token in tokens), math.prod(sure))
        return readings

    def _read_initials(self, grey: Pixels, lines: list[Line]) -> list[tuple[Initial, Reading]]:
        found = find_initials(grey, lines)
        readings = zip(found, self._recognize([each.picture for each in found]), strict=True)
        return [(initial, reading) for initial, reading in readings if is_initial(reading)]

    def _rotation(self, grey: Pixels, lines: list[Line]) -> int:
        reader = LineReader(self.recognizer, self.wordinator, grey)
        return find_rotation(lines, lambda sample: list(map(legibility, reader.read(sample))))


def _parts(crop: Pixels) -> list[Pixels]:
    """A very long line, cut where a stretch of it is blankest."""
    height, parts = len(crop), []
    longest = LONGEST * max(height, 8)
    while crop.shape[1] > longest:
        ink = np.ptp(crop[:, longest // 2 : longest], axis=0)
        cut = longest // 2 + _middle_of_longest(ink <= ink.min() + 0.25 * np.ptp(ink))
        parts.append(crop[:, :cut])
        crop = crop[:, cut:]
    return [*parts, crop]


def _middle_of_longest(flags: np.ndarray) -> int:
    starts, ends = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).T
    longest = (ends - starts).argmax()
    return int(starts[longest] + ends[longest]) // 2


def _joined(parts: list[Reading]) -> Reading:
    text = " ".join(part.text for part in parts if part.text)
    return Reading(as_typed(text), math.prod(part.confidence for part in parts))


def _clipped(quad: Quad, width: int, height: int) -> Quad:
    if all(0 <= x <= width and 0 <= y <= height for x, y in quad):
        return quad
    a, b, c, d = ((min(max(x, 0.0), width), min(max(y, 0.0), height)) for x, y in quad)
    return a, b, c, d

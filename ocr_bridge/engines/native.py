"""The bundled engine: a learned detector and a CTC recogniser on ONNX Runtime."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocr_bridge.detect import missed, scales
from ocr_bridge.detect.ink import LooseInk
from ocr_bridge.detect.learned import LearnedDetector
from ocr_bridge.detect.lines import LONGEST, Line
from ocr_bridge.detect.mser import MserDetector
from ocr_bridge.detect.order import reading_order
from ocr_bridge.engines.line_reader import LineReader, as_typed
from ocr_bridge.imaging import Pixels, to_grey, turn
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.orient import find_rotation, turn_for
from ocr_bridge.page import Box, Page, Quad, Reading, Word
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.recognize.trim import trim
from ocr_bridge.wordinator import Wordinator

# A guessed line is kept if the recogniser is this sure of each character that it adds.
SURE_CHARACTER = 0.85
# Dirt and scraps of drawings read as these with confidence.
LIKE_DIRT = frozenset(".,:'`\"_|/\\~^°•-—lI()[]")
# A dash is known by its shape alone. One that is wider than this, in text heights, is an em dash.
DASH_CONFIDENCE, EM_DASH = 0.9, 0.7


class Run(NamedTuple):
    line: Line
    words: list[Word]


class NativeEngine:
    def __init__(self, model: Path | None = None, threads: int = 1, mser: bool = False) -> None:
        folder = ModelFolder.open(model)
        self.detector = MserDetector() if mser else LearnedDetector(folder, threads)
        self.recognizer = Recognizer(folder, threads)
        self.wordinator = Wordinator(self.recognizer.alphabet, folder.lexicon())

    def read(self, image: Pixels, *, orient: bool = True) -> Page:
        grey = to_grey(image)
        lines = self.detector.find(grey)
        rotation = self._rotation(grey, lines) if orient else 0
        if rotation:
            grey = turn(grey, rotation)
            lines = self.detector.find(grey)
        reader = LineReader(self.recognizer, self.wordinator, grey)
        runs = _read_either_way(reader, lines)
        large = self.detector.find_large(grey, lines)
        runs = _with_better(runs, _read_either_way(reader, _not_yet_read(large, runs)))
        runs, unread = _with_missed_ink(grey, reader, runs)
        height, width = grey.shape
        words = [
            Word(word.text, _clipped(word.quad, width, height), word.confidence, number)
            for number, row in enumerate(reading_order([run.line for run in runs]))
            for i in row
            for word in runs[i].words
        ]
        return Page(width, height, tuple(words), rotation, unread=tuple(unread))

    def recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        parts = [_parts(trim(to_grey(crop))) for crop in crops]
        readings = iter(self._recognize([part for each in parts for part in each]))
        return [_joined([next(readings) for _ in each]) for each in parts]

    def _recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        readings = [Reading("", 0.0)] * len(crops)
        for i, chances in self.recognizer.chances(crops):
            tokens = self.wordinator.tokens(chances)
            text = " ".join(token.text for token in tokens)
            sure = [self.recognizer.confidence(token.text, token.chance) for token in tokens]
            blank = self.recognizer.confidence("", float(chances[:, 0].prod()))
            readings[i] = Reading(text, math.prod(sure) if tokens else blank)
        return readings

    def _rotation(self, grey: Pixels, lines: list[Line]) -> int:
        reader = LineReader(self.recognizer, self.wordinator, grey)
        return find_rotation(lines, lambda sample: list(map(_legibility, reader.read(sample))))


def _read_either_way(reader: LineReader, lines: list[Line]) -> list[Run]:
    """On an upright page, a line that seems to run another way is tried from both ends."""
    lines = [part for line in lines for part in line.parts()]
    odd = [i for i, line in enumerate(lines) if turn_for(line)]
    tries = lines + [lines[i].reversed() for i in odd]
    runs = list(map(Run, tries, reader.read(tries)))
    for i, other in zip(odd, runs[len(lines) :], strict=True):
        favour = 1.5 if turn_for(other.line) == 0 else 1
        if favour * _legibility(other.words) >= _legibility(runs[i].words):
            runs[i] = other
    return [run for run in runs[: len(lines)] if run.words]


def _not_yet_read(lines: list[Line], runs: list[Run]) -> list[Line]:
    """Without those that lie mostly over words that were read well."""
    sure = [word for run in runs for word in run.words if word.confidence > 0.5] if lines else []
    quads = np.reshape([word.quad for word in sure], (-1, 4, 2))
    areas = np.linalg.norm(quads[:, [1, 3]] - quads[:, :1], axis=2).prod(1)
    return [n for n in lines if areas[n.covers(quads.mean(1))].sum() < 0.5 * n.length * n.height]


def _with_missed_ink(
    grey: Pixels, reader: LineReader, runs: list[Run]
) -> tuple[list[Run], list[Box]]:
    """The runs, with what the ink between them turns out to say, and the areas that stay unread."""
    lines = [run.line for run in runs]
    text_height = scales.usual_height(lines) if lines else max(8, math.sqrt(grey.size) / 64)
    # A scrap that reads badly may be part of a longer text, or lie the other way.
    settled = [run for run in runs if not _is_scrap(run)]
    ink = LooseInk(grey, [word for run in settled for word in run.words], text_height)
    marks = ink.marks()
    guesses = missed.guessed_lines(marks, [run.line for run in settled], text_height)
    runs = _with_better(runs, list(map(Run, guesses, reader.read(guesses))))
    known = set(map(id, settled))
    ink.cover([word for run in runs if id(run) not in known for word in run.words])
    marks = [mark for mark in marks if not ink.is_read(mark)]
    for line in list(missed.lone_dashes(marks, [run.line for run in runs])):
        dash = "—" if line.length > EM_DASH * line.height else "-"
        runs.append(Run(line, [Word(dash, line.quad(0, line.length), DASH_CONFIDENCE)]))
    return runs, ink.unread_areas()


def _is_scrap(run: Run) -> bool:
    letters = sum(len(word.text) for word in run.words)
    return letters <= 1 or (letters <= 4 and _sureness(run.words) < 0.95 * letters)


def _with_better(runs: list[Run], guesses: list[Run]) -> list[Run]:
    """Each guess takes the place of the runs that it overlaps, if it says clearly more."""
    for guess in sorted(guesses, key=lambda run: -_sureness(run.words)):
        text = "".join(word.text for word in guess.words)
        if LIKE_DIRT.issuperset(text) or _sureness(guess.words) < SURE_CHARACTER:
            continue
        overlaps = _overlaps(guess.line, [run.line for run in runs])
        rivals = [word for i in overlaps for word in runs[i].words]
        added = len(text) - sum(len(word.text) for word in rivals)
        if _sureness(guess.words) - _sureness(rivals) >= SURE_CHARACTER * max(added, 0.3):
            runs = [run for i, run in enumerate(runs) if i not in overlaps] + [guess]
    return runs


def _overlaps(line: Line, others: list[Line]) -> set[int]:
    """Which of the others lie on the line, or hold one of its ends or its middle."""
    middles = np.reshape([other.middle for other in others], (-1, 2))
    reach = np.array([other.length + other.height for other in others]) / 2
    near = np.flatnonzero(np.abs(line.place(middles)[1]) < reach + line.height).tolist()
    points = np.stack(line.at(np.linspace(0.1, 0.9, 5) * line.length), 1)
    covered = line.covers(middles)
    return {i for i in near if covered[i] or others[i].covers(points).any()}


def _legibility(words: list[Word]) -> float:
    return sum(word.confidence * sum(map(str.isalnum, word.text)) for word in words)


def _sureness(words: list[Word]) -> float:
    """How many of the characters are expected to be right."""
    return sum(len(word.text) * word.confidence ** (1 / len(word.text)) for word in words)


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
    a, b, c, d = ((min(max(x, 0.0), width), min(max(y, 0.0), height)) for x, y in quad)
    return a, b, c, d

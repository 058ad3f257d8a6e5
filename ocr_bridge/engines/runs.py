"""Reads the runs of text on a page, and then what the first reading missed."""

import math
from typing import NamedTuple

import numpy as np

from ocr_bridge.detect import missed, scales
from ocr_bridge.detect.ink import LooseInk
from ocr_bridge.detect.lines import Line
from ocr_bridge.engines.line_reader import LineReader
from ocr_bridge.imaging import Pixels
from ocr_bridge.orient import turn_for
from ocr_bridge.page import Box, Word
from ocr_bridge.recognize.alphabet import UNKNOWN

# A guessed line is kept if the recogniser is this sure of each character that it adds.
# Less will do for a word that stands in a row with other text.
SURE_CHARACTER, LIKELY_CHARACTER = 0.85, 0.65
# With less than this share of its characters right, a run is kept but does not count as read.
GIBBERISH = 0.65
# A line is taken to be upside down if, once turned, this share of it reads as sure letters.
LEGIBLE_SHARE = 0.6
# Dirt and scraps of drawings read as these with confidence.
LIKE_DIRT = frozenset(".,:'`\"_|/\\~^°•-—lI()[]")
# A dash is known by its shape alone. One that is wider than this, in text heights, is an em dash.
DASH_CONFIDENCE, EM_DASH = 0.9, 0.7


class Run(NamedTuple):
    line: Line
    words: list[Word]


def read_either_way(reader: LineReader, lines: list[Line]) -> list[Run]:
    """On an upright page, a line that seems to run another way is tried from both ends."""
    lines = [part for line in lines for part in line.parts()]
    odd = [i for i, line in enumerate(lines) if turn_for(line)]
    tries = lines + [lines[i].reversed() for i in odd]
    runs = list(map(Run, tries, reader.read(tries)))
    for i, other in zip(odd, runs[len(lines) :], strict=True):
        runs[i] = max(other, runs[i], key=lambda run: _favour(run) * legibility(run.words))
    return _with_upside_down(reader, [run for run in runs[: len(lines)] if run.words])


def _with_upside_down(reader: LineReader, runs: list[Run]) -> list[Run]:
    """The detector can take such a line for upright. Its letters then come out as unknown."""
    odd = [i for i, run in enumerate(runs) if _is_in_unknown_letters(run)]
    turned = [runs[i].line.reversed() for i in odd]
    for i, other in zip(odd, map(Run, turned, reader.read(turned, guessed=True)), strict=True):
        if legibility(other.words) > LEGIBLE_SHARE * _length(runs[i]):
            runs[i] = other
    return runs


def _is_in_unknown_letters(run: Run) -> bool:
    return 2 * sum(word.text.count(UNKNOWN) for word in run.words) > _length(run) > 3


def _favour(run: Run) -> float:
    """Text is likelier to be level than upside down, and to run up the page than down it."""
    return {0: 1.5, 90: 1.1}.get(turn_for(run.line), 1)


def with_lines(reader: LineReader, runs: list[Run], lines: list[Line]) -> list[Run]:
    """The runs, with those `lines` from another look at the page that say more."""
    return _with_better(runs, read_either_way(reader, lines))


def not_yet_read(lines: list[Line], runs: list[Run]) -> list[Line]:
    """Without those that lie mostly over words that were read well."""
    sure = [word for run in runs for word in run.words if word.confidence > 0.5] if lines else []
    quads = np.reshape([word.quad for word in sure], (-1, 4, 2))
    areas = np.linalg.norm(quads[:, [1, 3]] - quads[:, :1], axis=2).prod(1)
    return [n for n in lines if areas[n.covers(quads.mean(1))].sum() < 0.25 * n.length * n.height]


def with_missed_ink(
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
    sure = [
        run.line for run in runs if _is_scrap(run) and _sureness(run.words) > 0.95 * _length(run)
    ]
    guesses = [guess for guess in guesses if not any(_is_same(guess, line) for line in sure)]
    runs = _with_better(runs, list(map(Run, guesses, reader.read(guesses, guessed=True))))
    known = set(map(id, settled))
    ink.cover([word for run in runs if id(run) not in known for word in run.words])
    marks = [mark for mark in marks if not ink.is_read(mark)]
    for line in list(missed.lone_dashes(ink, marks, [run.line for run in runs])):
        dash = "—" if line.length > EM_DASH * line.height else "-"
        runs.append(Run(line, [Word(dash, line.quad(0, line.length), DASH_CONFIDENCE)]))
    ink.cover([word for run in runs if _is_gibberish(run) for word in run.words], read=False)
    return runs, ink.unread_areas()


def _length(run: Run) -> int:
    return sum(len(word.text) for word in run.words)


def _is_scrap(run: Run) -> bool:
    length = _length(run)
    return length <= 2 or (length <= 4 and _sureness(run.words) < 0.95 * length)


def _is_gibberish(run: Run) -> bool:
    return _sureness(run.words) < GIBBERISH * _length(run)


def _is_same(line: Line, other: Line) -> bool:
    near = 0.4 * other.height
    return (
        math.dist(line.origin, other.origin) < near
        and abs(line.length - other.length) < near
        and turn_for(line) == turn_for(other)
    )


def _with_better(runs: list[Run], guesses: list[Run]) -> list[Run]:
    """Each guess takes the place of the runs that it overlaps, if it says clearly more."""
    for guess in sorted(guesses, key=lambda run: -_sureness(run.words)):
        text = "".join(word.text for word in guess.words)
        if LIKE_DIRT.issuperset(text) or _sureness(guess.words) < SURE_CHARACTER:
            continue
        lines = [run.line for run in runs]
        overlaps = _overlaps(guess.line, lines)
        rivals = [word for i in overlaps for word in runs[i].words]
        added = len(text) - sum(len(word.text) for word in rivals)
        is_likely = not rivals and sum(map(str.isalnum, text)) > 1 and _is_in_row(guess.line, lines)
        needed = LIKELY_CHARACTER if is_likely else SURE_CHARACTER
        if _sureness(guess.words) - _sureness(rivals) >= needed * max(added, 0.12):
            runs = [run for i, run in enumerate(runs) if i not in overlaps] + [guess]
    return runs


def _is_in_row(line: Line, others: list[Line]) -> bool:
    """Whether text of the same size stands level with it, as in a table."""
    alike = [other.middle for other in others if 0.75 < other.height / line.height < 1.35]
    return bool((np.abs(line.place(np.reshape(alike, (-1, 2)))[1]) < 0.25 * line.height).any())


def _overlaps(line: Line, others: list[Line]) -> set[int]:
    """Which of the others lie on the line, or hold one of its ends or its middle."""
    middles = np.reshape([other.middle for other in others], (-1, 2))
    reach = np.array([other.length + other.height for other in others]) / 2
    near = np.flatnonzero(np.abs(line.place(middles)[1]) < reach + line.height).tolist()
    points = np.stack(line.at(np.linspace(0.1, 0.9, 5) * line.length), 1)
    covered = line.covers(middles)
    return {i for i in near if covered[i] or others[i].covers(points).any()}


def legibility(words: list[Word]) -> float:
    return sum(word.confidence * sum(map(str.isalnum, word.text)) for word in words)


def _sureness(words: list[Word]) -> float:
    """How many of the characters are expected to be right."""
    return sum(len(word.text) * word.confidence ** (1 / len(word.text)) for word in words)

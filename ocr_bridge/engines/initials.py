"""Gives each paragraph's initial back to the word that it begins."""

import math
from collections.abc import Callable, Sequence

from ocr_bridge.detect.initials import Initial
from ocr_bridge.engines.runs import Run
from ocr_bridge.page import Reading, Word
from ocr_bridge.recognize.twins import twin_in
from ocr_bridge.scripts import script_of

SURE_INITIAL = 0.5
# On its own, a capital can look the same as a digit or a small letter.
_AS_CAPITALS = str.maketrans("01l", "OII")


def is_initial(reading: Reading) -> bool:
    """Pictures and logos stand beside paragraphs too."""
    return len(reading.text) == 1 and reading.text.isalnum() and reading.confidence > SURE_INITIAL


def with_initials(
    runs: Sequence[Run],
    initials: Sequence[tuple[Initial, Reading]],
    is_listed: Callable[[str], bool],
) -> list[Run]:
    runs = list(runs)
    for initial, letter in initials if runs else ():
        i = min(range(len(runs)), key=lambda i: math.dist(runs[i].line.at(0), initial.first_line))
        line, words = runs[i]
        alone = Word(letter.text, line.quad(initial.box[0] - line.origin[0], 0), letter.confidence)
        runs[i] = Run(line, _begun_with(alone, words, is_listed))
    return runs


def _begun_with(initial: Word, words: list[Word], is_listed: Callable[[str], bool]) -> list[Word]:
    first, *rest = words
    script = script_of(" ".join(word.text for word in words))
    capital = twin_in(script, initial.text.translate(_AS_CAPITALS).upper())
    if not capital.isalpha() or (len(first.text) > 1 and first.text.istitle()):
        return [initial, *words]  # It numbers the paragraph.
    if is_listed(first.text) and not is_listed(capital + first.text):
        return [Word(capital, initial.quad, initial.confidence), *words]  # As in "A week".
    quad = initial.quad[0], *first.quad[1:3], initial.quad[3]
    return [Word(capital + first.text, quad, initial.confidence * first.confidence), *rest]

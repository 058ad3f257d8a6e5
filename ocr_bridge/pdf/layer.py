"""The drawing commands of the hidden text, in the upright page's pixels with y running up."""

import cmath
import math
import statistics
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ocr_bridge.page import Word
from ocr_bridge.pdf import font
from ocr_bridge.pdf.font import HiddenFont

FONT_KEY = "/Hidden"
# Poppler breaks a word whose baseline climbs, so words tilted less than this are set level.
LEVEL_DEGREES = 15
# Viewers that ignore space characters need a real gap. This and the next are in font sizes.
MIN_GAP = 0.25
MAX_BASELINE_DRIFT = 0.3
MAX_SIZE_RATIO = 1.8


@dataclass
class Slot:
    """Where a word goes, in a frame turned so that it reads from left to right."""

    text: str
    degrees: int
    left: float
    right: float
    middle: float
    height: float


def draw(words: Sequence[Word], page_height: int, hidden: HiddenFont) -> bytes:
    commands: list[str] = []
    for _, line in groupby(words, key=lambda word: word.line):
        slots = [slot for word in line if (slot := _slot(word, page_height)).text]
        _part_words(slots)
        commands += ["BT 3 Tr", *(c for run in _runs(slots) for c in _draw_run(run, hidden)), "ET"]
    return "\n".join(commands).encode()


def _slot(word: Word, page_height: int) -> Slot:
    a, b, c, d = (complex(x, page_height - y) for x, y in word.quad)
    along, up = (b - a + c - d) / 2, (a - d + b - c) / 2
    degrees = round(math.degrees(cmath.phase(along)))
    if abs(degrees - (square := 90 * round(degrees / 90))) <= LEVEL_DEGREES:
        degrees = square % 360
    centre = (a + b + c + d) / 4 / cmath.rect(1, math.radians(degrees))
    half = max(abs(along), 1) / 2
    printable = (
        c for c in " ".join(word.text.split()) if unicodedata.category(c) not in ("Cc", "Cs")
    )
    text = "".join(printable)
    return Slot(text, degrees, centre.real - half, centre.real + half, centre.imag, max(abs(up), 1))


def _part_words(slots: Sequence[Slot]) -> None:
    """Trim neighbours whose boxes touch."""
    for pair in pairwise(slots):
        left, right = sorted(pair, key=lambda slot: slot.left)
        if left.degrees == right.degrees and not _joined(*pair):
            lacking = MIN_GAP * max(left.height, right.height) - (right.left - left.right)
            trim = max(0, lacking / 2)
            left.right -= min(trim, (left.right - left.left) / 3)
            right.left += min(trim, (right.right - right.left) / 3)


def _runs(slots: Sequence[Slot]) -> list[list[Slot]]:
    """A level line is one run, with one baseline and size. A tilted one becomes steps."""
    runs: list[list[Slot]] = []
    for slot in slots:
        if runs and _shares_baseline(runs[-1][0], slot):
            runs[-1].append(slot)
        else:
            runs.append([slot])
    return runs


def _shares_baseline(first: Slot, slot: Slot) -> bool:
    low, high = sorted((first.height, slot.height))
    return (
        first.degrees == slot.degrees
        and abs(first.middle - slot.middle) <= MAX_BASELINE_DRIFT * high
        and high <= MAX_SIZE_RATIO * low
    )


def _draw_run(run: Sequence[Slot], hidden: HiddenFont) -> Iterator[str]:
    size = statistics.median_high(slot.height for slot in run)
    middle = statistics.median(slot.middle for slot in run)
    baseline = middle - size * (font.ASCENT + font.DESCENT) / 2 / font.EM
    turn = cmath.rect(1, math.radians(run[0].degrees))
    axes = f"{turn.real:.4f} {turn.imag:.4f} {-turn.imag:.4f} {turn.real:.4f}"
    yield f"{FONT_KEY} {size:.2f} Tf"
    for slot, following in zip(run, [*run[1:], None], strict=True):
        stretch = (slot.right - slot.left) / font.advance(slot.text)
        yield f"{100 * stretch / size:.2f} Tz"
        # The last word gets its space too: pdfminer adds no line breaks inside a form.
        space = "" if following and _joined(slot, following) else " "
        for offset, text in _pieces(slot.text, space):
            origin = complex(slot.left + offset * stretch, baseline) * turn
            yield f"{axes} {origin.real:.2f} {origin.imag:.2f} Tm {hidden.encode(text)} Tj"


def _pieces(text: str, space: str) -> Iterator[tuple[float, str]]:
    """Pieces of a word with their offsets at size 1.

    Right-to-left letters go one by one, in logical order but each where it is seen,
    which suits readers that follow the stream and readers that follow the page.
    """
    if not any(map(_is_right_to_left, text)):
        yield 0, text + space
        return
    offset = font.advance(text)
    for backwards, characters in groupby(text, key=_is_right_to_left):
        for piece in characters if backwards else ["".join(characters)]:
            offset -= font.advance(piece)
            yield offset, piece
    yield -font.advance(space), space


def _is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def _joined(first: Slot, second: Slot) -> bool:
    """Chinese and Japanese have no spaces between words. Korean does."""
    return all(
        unicodedata.east_asian_width(c) in ("W", "F") and "HANGUL" not in unicodedata.name(c, "")
        for c in (first.text[-1], second.text[0])
    )

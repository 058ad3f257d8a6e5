"""The drawing commands of the hidden text, in the upright page's pixels with y running up."""

import cmath
import math
import statistics
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import chain, groupby, pairwise

from ocr_bridge.page import Word
from ocr_bridge.pdf import font
from ocr_bridge.pdf.font import HiddenFont

LAYER, FONT_KEY = "/OcrBridgeText", "/Hidden"
# Poppler breaks a word whose baseline climbs, so words tilted less than this are set level.
LEVEL_DEGREES = 15
# Viewers that ignore space characters need a real gap. This and the next are in font sizes.
MIN_GAP = 0.25
MAX_BASELINE_DRIFT = 0.3
MAX_SIZE_RATIO = 1.8
MAX_GLYPH_CHARACTERS = 60


class Spacing(Enum):
    """The glyphs that end a word, with {} for its last character."""

    NONE = ("{}",)
    # Also at the end of a line: pdfminer adds no line breaks inside a form.
    SPACE = ("{}", " ")
    # Where PDF.js or poppler would ignore a space glyph and run two words together.
    IN_LAST_GLYPH = ("{} ",)


@dataclass
class Slot:
    """Where a word goes, in a frame turned so that it reads from left to right."""

    text: str
    degrees: int
    left: float
    right: float
    middle: float
    height: float
    spacing: Spacing = Spacing.SPACE

    @property
    def glyphs(self) -> Sequence[str]:
        """A slanting word is a single glyph, which no reader can split."""
        slants = self.degrees % 90 and not any(map(_is_right_to_left, self.text))
        return [self.text] if slants and len(self.text) <= MAX_GLYPH_CHARACTERS else self.text

    @property
    def baseline(self) -> float:
        return self.middle - self.height * (font.ASCENT + font.DESCENT) / 2 / font.EM


def draw(words: Sequence[Word], page_height: int, hidden: HiddenFont) -> bytes:
    lines = [
        [slot for word in line if (slot := _slot(word, page_height)).text]
        for _, line in groupby(words, key=lambda word: word.line)
    ]
    for line in lines:
        for run in _runs(line):
            _align(run)
        _part_words(line)
    for slot, following in pairwise(chain.from_iterable(lines)):
        slot.spacing = _spacing(slot, following)
    commands = (["BT 3 Tr", *_draw_line(line, hidden), "ET"] for line in lines)
    return "\n".join(chain.from_iterable(commands)).encode()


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


def _align(run: Sequence[Slot]) -> None:
    height = statistics.median_high(slot.height for slot in run)
    middle = statistics.median(slot.middle for slot in run)
    for slot in run:
        slot.height, slot.middle = height, middle


def _spacing(slot: Slot, following: Slot) -> Spacing:
    drop = abs(slot.baseline - following.baseline) / slot.height
    gap = (following.left - slot.right) / slot.height
    if any(map(_is_right_to_left, slot.text)):
        return Spacing.SPACE
    if _joined(slot, following) and drop < 0.5 and abs(gap) < 1:
        return Spacing.NONE
    # On a tilted page the next line can start level with the end of this one.
    crowded = gap < MIN_GAP / 2 and drop < (0.55 if gap < -1 else 1)
    # Readers rejoin a word that a hyphen breaks, and would do the same to a code or a dash.
    hyphenated = slot.text[-2:-1].islower() and following.text[0].islower()
    if crowded or (slot.text.endswith("-") and not hyphenated and not 0 < gap < 1):
        return Spacing.IN_LAST_GLYPH
    return Spacing.SPACE


def _draw_line(line: Sequence[Slot], hidden: HiddenFont) -> Iterator[str]:
    for size, run in groupby(line, key=lambda slot: slot.height):
        yield f"{FONT_KEY} {size:.2f} Tf"
        for slot in run:
            turn = cmath.rect(1, math.radians(slot.degrees))
            axes = f"{turn.real:.4f} {turn.imag:.4f} {-turn.imag:.4f} {turn.real:.4f}"
            stretch = (slot.right - slot.left) / font.advance(slot.glyphs)
            yield f"{100 * stretch / size:.2f} Tz"
            for offset, glyphs in _pieces(slot):
                origin = complex(slot.left + offset * stretch, slot.baseline) * turn
                yield f"{axes} {origin.real:.2f} {origin.imag:.2f} Tm {hidden.encode(glyphs)} Tj"


def _pieces(slot: Slot) -> Iterator[tuple[float, Sequence[str]]]:
    """Pieces of a word with their offsets at size 1.

    Right-to-left letters go one by one, in logical order but each where it is seen,
    which suits readers that follow the stream and readers that follow the page.
    """
    text = slot.text
    if not any(map(_is_right_to_left, text)):
        *glyphs, last = slot.glyphs
        yield 0, [*glyphs, *(glyph.format(last) for glyph in slot.spacing.value)]
        return
    offset = font.advance(text)
    for backwards, characters in groupby(text, key=_is_right_to_left):
        for piece in characters if backwards else ["".join(characters)]:
            offset -= font.advance(piece)
            yield offset, piece
    yield -font.advance(" "), " "


def _is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def _joined(first: Slot, second: Slot) -> bool:
    """Chinese and Japanese have no spaces between words. Korean does."""
    return all(
        unicodedata.east_asian_width(c) in ("W", "F") and "HANGUL" not in unicodedata.name(c, "")
        for c in (first.text[-1], second.text[0])
    )

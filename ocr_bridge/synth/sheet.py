"""A sheet of clean ink, and the words that were set on it."""

import re
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from ocr_bridge.languages import in_capitals
from ocr_bridge.page import Word, quad_of
from ocr_bridge.synth.fonts import Font, FontLibrary
from ocr_bridge.synth.glyphs import CAP, Glyph, overlay
from ocr_bridge.synth.noise import clouds
from ocr_bridge.synth.pen import Hand
from ocr_bridge.synth.typewriter import Typewriter

# A word's box spans the type's body, whatever its letters: this far above and below the baseline.
ASCENT, DESCENT = 1.1 * CAP, 0.3 * CAP
BODY = ASCENT + DESCENT
_ROOM, _BASELINE = 3 * CAP, 2 * CAP  # the strip that a line is set on
_AS_LETTERS = str.maketrans("10", "lO")


@dataclass(frozen=True)
class Style:
    font: Font
    size: float = 1.0
    stretch: float = 1.0
    slant: float = 0.0
    tracking: float = 0.0
    spacing: float = 1.0
    wobble: float = 0.0  # how far a letter may sit off its place, in pixels
    upper: bool = False
    bold: bool = False
    small_capitals: bool = False
    hand: Hand | None = None
    # Many typewriters had no key for 1, and typists took O for 0.
    letters_for_digits: bool = False
    typewriter: Typewriter | None = None

    @classmethod
    def random(
        cls, rng: Random, font: Font, size: float = 1.0, hand: Hand | None = None
    ) -> "Style":
        kind = "hand" if hand else font.kind
        stretch = rng.uniform(0.88, 1.12)
        if rng.random() < (0.5 if kind in ("bitmap", "mono", "hand") else 0.15):
            stretch = rng.uniform(0.6, 1.1) if rng.random() < 0.75 else rng.uniform(1.1, 1.7)
        tracking = rng.uniform(-1, 1.2) if rng.random() < 0.85 else rng.uniform(-2, 5)
        wobble = {"hand": 1.6, "typewriter": 1.1}.get(kind, 0.5) * rng.random() ** 2
        return cls(
            font,
            size,
            stretch,
            slant=rng.uniform(-0.15, 0.3)
            if rng.random() < (0.6 if kind == "hand" else 0.03)
            else 0,
            tracking=tracking,
            spacing=rng.uniform(0.85, 1.2)
            if rng.random() < 0.75
            else 0.7 + 1.3 * rng.random() ** 2,
            wobble=wobble,
            upper=font.capitals_only or rng.random() < (0.15 if kind == "hand" else 0.3),
            bold=rng.random() < 0.09,
            small_capitals=rng.random() < 0.08,
            hand=hand,
            letters_for_digits=kind == "typewriter" and rng.random() < 0.2,
        )


@dataclass(frozen=True)
class Run:
    """Words set in a row, not yet placed. Each span is a word with its left and right edge."""

    ink: np.ndarray
    spans: list[tuple[str, float, float]]
    size: float

    @property
    def width(self) -> float:
        return self.spans[-1][2] - self.spans[0][1]


class Sheet:
    def __init__(self, rng: Random, fonts: FontLibrary, side: int, language: str = "") -> None:
        self.rng, self.fonts, self.side, self.language = rng, fonts, side, language
        self.ink: np.ndarray = np.zeros((side, side), np.uint8)
        self.words: list[Word] = []
        self.line = 0

    def set(self, text: str, style: Style, room: float) -> Run | None:
        """Set as many of the words as fit in `room` pixels."""
        rng, across = self.rng, style.size * style.stretch
        limit = CAP + room / across
        strip = np.zeros((_ROOM, int(max(limit, 0)) + 2 * CAP), np.uint8)
        space = max(style.font.glyph(" ").advance, 0.3 * CAP) * style.spacing
        space += 2 * max(style.tracking, 0) + (0.25 * CAP if style.hand else 0)
        if style.typewriter:
            space = style.typewriter.pitch
        spans, x = [], float(CAP)
        for wanted in (in_capitals(text, self.language) if style.upper else text).split():
            word, glyphs = self._written(wanted, style)
            if not all(glyph.ink.size for glyph in glyphs):
                continue
            if x + sum(glyph.advance + style.tracking for glyph in glyphs) > limit:
                break
            left, right = strip.shape[1], 0
            for ink, bearing, top, advance in glyphs:
                column = round(x + bearing + style.wobble * (rng.random() - 0.5))
                row = round(_BASELINE + top + 2 * style.wobble * (rng.random() - 0.5))
                overlay(strip, ink, column, row)
                left, right = min(left, column), max(right, column + ink.shape[1])
                x += advance + style.tracking
            if right > left:
                spans.append((word, left * across, right * across))
                x = max(x, right - 2) + space * (2 if rng.random() < 0.04 else 1)
        if not spans:
            return None
        strip = strip[:, : int(x) + CAP]
        if style.hand or style.font.kind == "hand" or rng.random() < 0.03:
            strip = _by_hand(strip, rng)
        return Run(_shaped(strip, style), spans, style.size)

    def _written(self, word: str, style: Style) -> tuple[str, list[Glyph]]:
        """A hand with recordings may write another word, within the same punctuation."""
        hand, parts = style.hand, re.split(r"([A-Za-zÀ-ž]{2,})", word, maxsplit=1)
        if hand and len(parts) == 3 and self.rng.random() < hand.whole_words:
            before, _, after = parts
            (text, whole), (after, rest) = hand.recorded_word(self.rng), self._written(after, style)
            before, first = self._written(before, style)
            return before + text + after, [*first, whole, *rest]
        typed = word.translate(_AS_LETTERS) if _is_typed_in_letters(word, style) else word
        if not (fonts := self._fonts_for(typed, style.font)):
            return "", []
        pairs = list(zip(fonts, typed, strict=True))
        if hand:
            return word, [hand.write(self.rng, font, c) for font, c in pairs]
        if style.typewriter:
            return word, [style.typewriter.strike(self.rng, font, c) for font, c in pairs]
        # Most small letters in Cyrillic look like small capitals already.
        has_small_capitals = style.upper and style.small_capitals and word.isascii()
        return word, [
            font.small_capital(c) if has_small_capitals and i and c.isalpha() else font.glyph(c)
            for i, (font, c) in enumerate(pairs)
        ]

    def _fonts_for(self, word: str, font: Font) -> list[Font]:
        """Letters that the font lacks come from another. A word that no font has is left out."""
        if font.characters.issuperset(word):
            return [font] * len(word)
        others = [self.fonts.having(c) for c in word if c not in font.characters]
        if not all(others):
            return []
        other = self.rng.choice(others[0])
        if word.isalpha() and other.characters.issuperset(word) and not other.capitals_only:
            font = other
        return [
            next(f for f in (font, other, *self.fonts.having(c)[:1]) if c in f.characters)
            for c in word
        ]

    def place(self, run: Run, left: float, baseline: float) -> None:
        x, y = round(left - run.spans[0][1]), round(baseline - _BASELINE * run.size)
        overlay(self.ink, run.ink, x, y)
        top, bottom = (y + (_BASELINE + d) * run.size for d in (-ASCENT, DESCENT))
        for text, start, end in run.spans:
            self.words.append(Word(text, quad_of(x + start, top, x + end, bottom), line=self.line))

    def turn(self) -> None:
        """Turn the sheet a quarter clockwise."""
        self.ink = cv2.rotate(self.ink, cv2.ROTATE_90_CLOCKWISE)
        for i, word in enumerate(self.words):
            a, b, c, d = ((self.side - y, x) for x, y in word.quad)
            self.words[i] = Word(word.text, (a, b, c, d), line=word.line)


def _is_typed_in_letters(word: str, style: Style) -> bool:
    """Only where other digits show what is meant."""
    return style.letters_for_digits and sum(map(str.isdigit, word)) >= max(2, len(word) / 2)


def _by_hand(strip: np.ndarray, rng: Random) -> np.ndarray:
    """Bend the strokes, so that no letter is written the same way twice."""
    rows, columns = np.indices(strip.shape, np.float32)
    grain = rng.uniform(9, 16)
    dx, dy = (clouds(rng, strip.shape, grain) * (grain * rng.uniform(0.03, 0.16)) for _ in "xy")
    return cv2.remap(strip, columns + dx, rows + dy, cv2.INTER_LINEAR)


def _shaped(strip: np.ndarray, style: Style) -> np.ndarray:
    if style.bold:
        strip = cv2.dilate(strip, np.ones((1, 2), np.uint8))
    if style.slant:
        shear = np.array([[1, -style.slant, style.slant * (_BASELINE - CAP / 2)], [0, 1, 0]])
        strip = cv2.warpAffine(strip, shear, strip.shape[::-1])
    return cv2.resize(strip, None, fx=style.size * style.stretch, fy=style.size)

"""Handwriting: a font's letters reduced to their strokes, and drawn again by an unsteady hand."""

from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Self

import cv2
import numpy as np

from ocr_bridge.synth.fonts import CAP, Font, FontLibrary, Glyph

_FINE = 3  # strokes are traced and drawn this much larger


@dataclass(frozen=True)
class Hand:
    """One writer, who forms the `borrowed` letters as another font does."""

    other: Font
    borrowed: frozenset[str]
    nib: np.ndarray
    # Heights are raised to this power, which shrinks or swells the body of the small letters.
    curve: float
    tremor: float

    @classmethod
    def random(cls, rng: Random, fonts: FontLibrary) -> Self:
        other = fonts.choose(rng, "hand")
        share = 0 if other.capitals_only else 0.6 * rng.random()
        letters = (c for c in map(chr, range(33, 256)) if c in other.characters)
        borrowed = frozenset(c for c in letters if rng.random() < share)
        nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (rng.randint(5, 8),) * 2)
        return cls(other, borrowed, nib, 1.4 ** rng.uniform(-1, 1), rng.uniform(0.02, 0.09))

    def write(self, rng: Random, font: Font, character: str) -> Glyph:
        font = self.other if character in self.borrowed else font
        glyph = font.glyph(character)
        if not glyph.ink.size:
            return glyph
        if character not in font.strokes:
            font.strokes[character] = _strokes(glyph)
        x, y = font.strokes[character]
        y = np.sign(y) * np.abs(y) ** self.curve
        size, wide, tall, lean, rise, bow, sway, lift = (
            rng.gauss(0, self.tremor) for _ in range(8)
        )
        x, y = (
            x * (1 + size + wide) + lean * y + 0.5 * sway * np.sin(5 * y + 50 * bow),
            y * (1 + size + tall) + rise * x + 0.5 * (bow * np.sin(5 * x + 50 * sway) + lift),
        )
        columns, rows = (np.rint(CAP * _FINE * axis).astype(int) for axis in (x, y))
        left, top = (int(axis.min()) // _FINE - 2 for axis in (columns, rows))
        width, height = int(columns.max()) // _FINE + 3 - left, int(rows.max()) // _FINE + 3 - top
        ink = np.zeros((height * _FINE, width * _FINE), np.uint8)
        ink[rows - top * _FINE, columns - left * _FINE] = rng.randint(210, 255)
        drawn = cv2.resize(cv2.dilate(ink, self.nib), (width, height), interpolation=cv2.INTER_AREA)
        advance = glyph.advance * (1 + size + wide) + CAP * self.tremor * rng.uniform(-0.5, 1)
        return Glyph(drawn, left, top, advance)


def _strokes(glyph: Glyph) -> np.ndarray:
    """The x and y of the points along the middle of the ink, in capital heights."""
    large = cv2.resize(np.pad(glyph.ink, 1), None, fx=_FINE, fy=_FINE)
    rows, columns = np.nonzero(_thinned(large >= 0.35 * large.max()))
    return np.stack([columns / _FINE - 1 + glyph.left, rows / _FINE - 1 + glyph.top]) / CAP


def _thinned(ink: np.ndarray) -> np.ndarray:
    """Guo and Hall's thinning (1989), which unlike most leaves a dot its last pixel."""
    while True:
        before = ink
        for kept in _thinning_tables():
            ink = ink & kept[_neighbours(ink)]
        if np.array_equal(ink, before):
            return ink


def _neighbours(ink: np.ndarray) -> np.ndarray:
    """As the bits of a byte, anticlockwise from the right."""
    bits = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.float32)
    return cv2.filter2D(ink.view(np.uint8), -1, bits, borderType=cv2.BORDER_CONSTANT)


@cache
def _thinning_tables() -> tuple[np.ndarray, np.ndarray]:
    """Whether a pixel stays, by its neighbours, in each half of a pass."""
    ring = (np.arange(256) >> np.arange(8)[:, None]) & 1 > 0
    sides, corners, next_sides = ring[::2], ring[1::2], np.roll(ring[::2], -1, 0)
    crossings = (~sides & (corners | next_sides)).sum(0)
    pairs = np.minimum((sides | corners).sum(0), (corners | next_sides).sum(0))
    spare = (crossings == 1) & (pairs >= 2) & (pairs <= 3)
    first, second = (~spare | (ring[i + 1] | ring[i + 2] | ~ring[i - 1]) & ring[i] for i in (0, 4))
    return first, second

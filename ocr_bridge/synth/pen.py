"""Handwriting: recorded strokes, or a font's letters reduced to theirs, in an unsteady hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from random import Random
from typing import Self

import cv2
import numpy as np

from ocr_bridge.synth.fonts import Font, FontLibrary
from ocr_bridge.synth.glyphs import CAP, Glyph, accent_paths, base_letter, with_accents
from ocr_bridge.synth.recordings import X_HEIGHT, WritingSamples

_FINE = 3  # strokes are traced and drawn this much larger
# Letters of the other scripts that are written as a Latin one is.
_LOOK_ALIKES = (
    "аa еe оo рp сc уy хx иu іi јj ѕs тm пn дg АA ВB ЕE КK МM НH ОO РP СC ТT ХX ІI ЈJ "
    "οo ιı κk νv υu ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΥY ΧX"
)
_WRITTEN_AS = {pair[0]: pair[1] for pair in _LOOK_ALIKES.split()}
_ACCENTS = {"a": "äääáàâåãąă", "e": "éééèêëěęė", "o": "öööóôõőø", "u": "üüüúùůű", "c": "çčć",
            "s": "šśş", "z": "žż", "n": "ñňń", "r": "ř", "y": "ý"}  # fmt: skip
_WIDTHS = dict.fromkeys("ijlI", 0.55) | dict.fromkeys("ftr", 0.8) | dict.fromkeys("mwMW", 1.5)


@dataclass(frozen=True)
class Hand:
    """One writer, who forms the `borrowed` letters as another font does.

    With `samples`, letters are those of real writers, the first who has each. Digits and signs
    still come from the font.
    """

    other: Font
    borrowed: frozenset[str]
    nib: np.ndarray
    # Heights are raised to this power, which shrinks or swells the body of the small letters.
    curve: float
    tremor: float
    samples: Sequence[WritingSamples] = ()
    # How many words are replaced by ones that the first writer wrote whole.
    whole_words: float = 0.0

    @classmethod
    def random(
        cls, rng: Random, fonts: FontLibrary, writers: Sequence[WritingSamples] = ()
    ) -> Self:
        other = fonts.choose(rng, "hand")
        share = 0 if other.capitals_only else 0.6 * rng.random()
        letters = (c for c in map(chr, range(33, 256)) if c in other.characters)
        borrowed = frozenset(c for c in letters if rng.random() < share)
        nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (rng.randint(4, 7),) * 2)
        curve, tremor = 1.4 ** rng.uniform(-1, 1), rng.uniform(0.02, 0.09)
        if not writers or rng.random() < 0.2:
            return cls(other, borrowed, nib, curve, tremor)
        samples = rng.choices(writers, [len(writer.words) for writer in writers], k=30)
        whole_words = 0.0 if rng.random() < 0.4 else 0.85
        return cls(other, borrowed, nib, curve**0.5, 0.6 * tremor, samples, whole_words)

    def recorded_word(self, rng: Random) -> tuple[str, Glyph]:
        """Any word of the first writer's, now and then with an accent added."""
        text, points = rng.choice(self.samples[0].words)
        places = [i for i, letter in enumerate(text) if letter in _ACCENTS]
        if places and len(text) < 10 and rng.random() < 0.25:
            text, points = _accented(rng, text, points, rng.choice(places))
        return text, self._draw(rng, points, CAP * (points[0].max() + 0.1))

    def write(self, rng: Random, font: Font, character: str) -> Glyph:
        latin = _WRITTEN_AS.get(character, character) if self.samples else character
        base = base_letter(latin)
        for samples in self.samples:
            if written := samples.letters.get(base or latin):
                points = rng.choice(written)
                glyph = self._draw(rng, points, CAP * (points[0].max() + 0.13))
                return with_accents(glyph, latin, rng, stray=1.5) if base else glyph
        font = self.other if character in self.borrowed else font
        glyph = font.glyph(character)
        if not glyph.ink.size:
            return glyph
        if character not in font.strokes:
            font.strokes[character] = _strokes(glyph)
        return self._draw(rng, font.strokes[character], glyph.advance)

    def _draw(self, rng: Random, points: np.ndarray, advance: float) -> Glyph:
        x, y = points
        y = np.sign(y) * np.abs(y) ** self.curve
        size, wide, tall, lean, rise, bow, sway, lift = (
            rng.gauss(0, self.tremor) for _ in range(8)
        )
        rise /= max(1, advance / CAP)  # A whole word climbs no further than a letter does.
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
        advance = advance * (1 + size + wide) + CAP * self.tremor * rng.uniform(-0.5, 1)
        return Glyph(drawn, left, top, advance)


def _accented(rng: Random, text: str, points: np.ndarray, i: int) -> tuple[str, np.ndarray]:
    """Where letter `i` lies is estimated from the usual widths of the letters."""
    edges = np.cumsum([0, *(_WIDTHS.get(c, 1.3 if c.isupper() else 1) for c in text)])
    left, right = edges[i : i + 2] / edges[-1] * points[0].max()
    letter = rng.choice(_ACCENTS[text[i]])
    box = CAP * left, -CAP * (X_HEIGHT + 0.05), CAP * right, 0
    marks = [
        np.linspace(start, end, 24).T / CAP
        for path in accent_paths(letter, box, rng, stray=0.8)
        for start, end in pairwise(path)
    ]
    return text[:i] + letter + text[i + 1 :], np.hstack([points, *marks])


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

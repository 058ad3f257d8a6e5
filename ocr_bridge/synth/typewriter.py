"""A worn typewriter: bent type bars, clogged letters, uneven strikes and dead keys for accents."""

from random import Random

import cv2
import numpy as np

from ocr_bridge.synth.fonts import Font
from ocr_bridge.synth.glyphs import CAP, Glyph, base_letter, with_accents

_BORDER = 2  # pixels, for ink to spread into


class Typewriter:
    """One machine. Any font can be its type, since each letter is fitted to the fixed pitch."""

    def __init__(self, rng: Random, font: Font) -> None:
        self.font, self.pitch = font, CAP * rng.uniform(0.84, 1.08)
        self._wear = rng.random()
        self._ribbon = rng.uniform(0.9, 2.6)  # A fresh ribbon spreads the strokes.
        self._unevenness = 0.55 * rng.random()
        self._has_dead_keys = rng.random() < 0.35
        self._shift = rng.gauss(0, 0.9)
        self._keys: dict[str, Glyph] = {}

    def strike(self, rng: Random, font: Font, character: str) -> Glyph:
        if character not in self._keys:
            self._keys[character] = self._key(rng, font, character)
        key = self._keys[character]
        force = 1 - self._unevenness * rng.random() ** 2
        return key._replace(ink=cv2.convertScaleAbs(key.ink, alpha=force))

    def _key(self, rng: Random, font: Font, character: str) -> Glyph:
        base = base_letter(character)
        if self._has_dead_keys and base in font.characters:
            glyph = with_accents(font.glyph(base), character, rng, stray=1.2)
        else:
            glyph = font.glyph(character)
        rows, columns = glyph.ink.shape
        if not rows:
            return glyph
        fitted = columns * (self.pitch / max(glyph.advance, 1)) ** (0.75 * character.isalnum())
        columns = max(1, round(min(fitted, 0.98 * self.pitch)))
        ink = np.pad(cv2.resize(glyph.ink, (columns, rows), interpolation=cv2.INTER_AREA), _BORDER)
        is_clogged = rng.random() < 0.15 * self._wear
        spread = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.3 if is_clogged else 0.7)
        # A bent bar hits harder with one edge of its letter.
        lean = np.linspace(-1, 1, len(ink), dtype=np.float32)[:, None] * rng.gauss(0, 0.25)
        ink = np.clip(spread * (self._ribbon + is_clogged), 0, 255)
        ink *= np.clip(1 + lean * self._wear, 0.35, 1)
        left = (self.pitch - ink.shape[1]) / 2 + rng.gauss(0, 0.8 * self._wear)
        drop = rng.gauss(0, 0.7 * self._wear) + self._shift * character.isupper()
        return Glyph(
            ink.astype(np.uint8), round(left), round(glyph.top + drop) - _BORDER, self.pitch
        )

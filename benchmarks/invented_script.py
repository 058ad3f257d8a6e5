"""Generated lines in an invented script, which no model can have learnt.

Each letter is a few random strokes. The labels borrow Georgian's code points, and the words are
Finnish ones, letter for letter.
"""

from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from ocr_bridge.formats import LabelledCrop
from ocr_bridge.imaging import draw_strokes
from ocr_bridge.languages import LANGUAGES
from ocr_bridge.synth import damage
from ocr_bridge.synth.vocabulary import common_word, words_of

FINNISH = LANGUAGES["fi"].letters
LETTERS = "".join(map(chr, range(0x10D0, 0x10D0 + len(FINNISH))))
ADVANCE = 1.1  # in letter heights


def _shape(letter: str) -> list[np.ndarray]:
    """Two curves, of which one may reach above or below the line."""
    rng, t = np.random.default_rng(ord(letter)), np.linspace(0, 1, 12)[:, None]
    strokes = []
    for reach in ((0, 1), rng.choice([(0, 1), (-0.5, 1), (0, 1.5)])):
        a, b, c, d = rng.random((4, 2))
        curve = (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
        curve = (curve - curve.min(0)) / np.ptp(curve, axis=0)
        strokes.append(curve * (rng.uniform(0.4, 0.8), reach[1] - reach[0]) + (0, reach[0]))
    return strokes


def write_lines(folder: Path, count: int, seed: int) -> list[LabelledCrop]:
    rng, crops = Random(seed), []
    shapes = {letter: _shape(letter) for letter in LETTERS}
    for number in range(count):
        words = " ".join(common_word(rng, words_of("fi")) for _ in range(4))
        text = words.translate(str.maketrans(FINNISH, LETTERS, "'"))
        strokes = [
            np.add(stroke, (i * ADVANCE + rng.gauss(0, 0.04), rng.gauss(0, 0.03)))
            for i, letter in enumerate(text)
            for stroke in shapes.get(letter, ())
        ]
        ink = 1 - draw_strokes(strokes, rng.uniform(2, 3.5)).astype(np.float32) / 255
        grey = damage.capture(damage.on_paper(damage.wear(ink, rng), rng), rng, 24, 0.55)
        crops.append(LabelledCrop(folder / f"{number}.png", text))
        Image.fromarray(grey).save(crops[-1].image)
    return crops

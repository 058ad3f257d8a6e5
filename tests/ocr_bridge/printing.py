"""Clean pages drawn by Pillow, independently of the generator that the model learnt from."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr_bridge.recognize.frames import Frames
from ocr_bridge.synth.fonts import ASSETS

LETTER = [
    "Payment received with thanks",
    "Invoice 2041-B is due on 14/03/2026",
    "Café crème and two rolls: €12.50",
    "Please keep this receipt for your records.",
]


def printed(lines, size=24, font="Arimo-Regular", margin=30):
    face = (
        ImageFont.truetype(ASSETS / f"{font}.ttf", size) if font else ImageFont.load_default(size)
    )
    # A letter that the font lacks would be left blank, and the test would prove nothing.
    assert all(face.getmask(letter).getbbox() for letter in set("".join(lines)) - {" "})
    width = max(round(face.getlength(line)) for line in lines) + 2 * margin
    image = Image.new("L", (width, round(size * (1.6 * len(lines) - 0.4)) + 2 * margin), 255)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((margin, margin + 1.6 * size * row), line, 0, face)
    return np.array(image)


def crop_of(text, **options):
    return printed([text], margin=4, **options)


def chances_of(alphabet, *steps):
    """A recogniser's output. A step is a character, "" for the blank, or a dict of chances."""
    chances = np.zeros((len(steps), len(alphabet)), np.float32)
    for row, step in zip(chances, steps, strict=True):
        for character, chance in (step if isinstance(step, dict) else {step: 1}).items():
            row[alphabet.classes.get(character, 0)] = chance
    return chances


def joined(alphabet, *lines):
    return Frames.of_logits([np.log(chances + 1e-30) for chances in lines], alphabet.space)


def frames_of(alphabet, *steps):
    return joined(alphabet, chances_of(alphabet, *steps))


class Sheet:
    """White paper on which text is placed piece by piece."""

    def __init__(self, width, height, font="Arimo-Regular"):
        self.image, self._font = Image.new("L", (width, height), 255), ASSETS / f"{font}.ttf"

    def width_of(self, text, size):
        return ImageFont.truetype(self._font, size).getlength(text)

    def write(self, left, top, text, size, anticlockwise=0):
        ink = Image.new("L", (round(self.width_of(text, size)) + 2, round(1.3 * size)))
        ImageDraw.Draw(ink).text((0, 0), text, 255, ImageFont.truetype(self._font, size))
        self.image.paste(0, (round(left), round(top)), ink.rotate(anticlockwise, expand=True))
        return self

    @property
    def pixels(self):
        return np.array(self.image)

"""Lays captioned images out on one sheet, to be looked at."""

from collections.abc import Iterable
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr_bridge.synth.fonts import ASSETS, Font, FontLibrary
from ocr_bridge.synth.sheet import Sheet, Style

WIDTH = 1400
_GAP, _CAPTION = 10, 16


def contact_sheet(items: Iterable[tuple[np.ndarray, str]], height: int) -> Image.Image:
    """Each grey image, scaled to `height`, over its caption, which may have two lines."""
    font = ImageFont.truetype(ASSETS / "DejaVuSansCondensed.ttf", _CAPTION - 3)
    pitch, placed, x, y = height + 2 * _CAPTION + _GAP, [], _GAP, _GAP
    for pixels, caption in items:
        width = min(max(1, round(pixels.shape[1] * height / pixels.shape[0])), WIDTH - 2 * _GAP)
        room = max(width, *(round(font.getlength(line)) for line in caption.split("\n")))
        if x > _GAP and x + room > WIDTH:
            x, y = _GAP, y + pitch
        placed.append((Image.fromarray(pixels).resize((width, height)), caption, x, y))
        x += room + _GAP
    sheet = Image.new("L", (WIDTH, y + pitch), 225)
    draw = ImageDraw.Draw(sheet)
    for image, caption, x, y in placed:
        sheet.paste(image, (x, y))
        draw.multiline_text((x, y + height + 1), caption, 0, font, spacing=2)
    return sheet


def specimen(font: Font) -> np.ndarray:
    """A few telling characters, as the generator would set them."""
    text = "Hag é0O l1I $R,"
    if "A" not in font.characters:
        text = "".join(sorted(filter(str.isalpha, font.characters))[:8])
    sheet = Sheet(Random(0), FontLibrary([font]), 500)
    if run := sheet.set(text, Style(font, upper=font.capitals_only), 490):
        sheet.place(run, 4, 30)
    return 255 - sheet.ink[:42, : 8 + int(run.width if run else 0)]

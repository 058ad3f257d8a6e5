"""Made-up receipts, worn enough that the model doubts a few words."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ocr_bridge.fields.schema import Value
from ocr_bridge.page import Word, quad_of

SHOPS = {
    "Corner Bakery": ["Sourdough loaf", "Almond croissant", "Flat white", "Rye rolls", "Éclair"],
    "Harbour Hardware": ["Wood screws 4x40", "Masking tape", "Hinge, brass", "Sandpaper P120"],
    "Northside Grocer": ["Oat milk 1L", "Tomatoes", "Crème fraîche", "Basmati rice", "Lemons"],
    "Station Stationery": ["Notebook A5", "Gel pen 0.5mm", "Envelopes C6", "Printer paper"],
}
STREETS = ["Mill Lane", "Quay Street", "Market Square", "Orchard Road"]
FONTS = ["Cousine-Regular.ttf", "DejaVuSansCondensed.ttf", "Arimo-Regular.ttf"]
WIDTH, MARGIN, LINE_HEIGHT = 520, 36, 36


class Phrase(NamedTuple):
    text: str
    # The field of the "Receipt fields" template whose value this is, if any.
    field: str = ""


class Line(NamedTuple):
    left: Sequence[Phrase] = ()
    right: Phrase | None = None


@dataclass(frozen=True, slots=True)
class Receipt:
    name: str
    jpeg: bytes
    words: list[Word]
    values: list[Value]


def receipt(number: int) -> Receipt:
    rng = Random(number)
    lines = lines_of(rng)
    font_file = files("ocr_bridge") / "synth" / "assets" / rng.choice(FONTS)
    font = ImageFont.truetype(str(font_file), 22)
    ink = Image.new("L", (WIDTH, 2 * MARGIN + LINE_HEIGHT * len(lines)))
    pen = ImageDraw.Draw(ink)
    words, values = [], []
    for row, line in enumerate(lines):
        y = MARGIN + row * LINE_HEIGHT
        for x, phrase in placed(line, font):
            if phrase.field:
                left, top, right, bottom = map(round, pen.textbbox((x, y), phrase.text, font))
                values.append(Value(phrase.field, phrase.text, (left, top, right, bottom)))
            for text in phrase.text.split():
                pen.text((x, y), text, 255, font)
                words.append(Word(text, quad_of(*pen.textbbox((x, y), text, font)), line=row))
                x += font.getlength(f"{text} ")
    return Receipt(f"sample-receipt-{number:02}.jpg", worn(ink, number), words, values)


def placed(line: Line, font: ImageFont.FreeTypeFont) -> Iterator[tuple[float, Phrase]]:
    """Each phrase, after the x at which it begins."""
    x: float = MARGIN
    for phrase in line.left:
        yield x, phrase
        x += font.getlength(f"{phrase.text} ")
    if line.right:
        yield WIDTH - MARGIN - font.getlength(line.right.text), line.right


def lines_of(rng: Random) -> list[Line]:
    shop = rng.choice(list(SHOPS))
    day = date(2026, 1, 1) + timedelta(days=rng.randrange(365))
    items = [(item, rng.randrange(95, 1900) / 100) for item in rng.sample(SHOPS[shop], 4)]
    total = sum(price for _, price in items)
    address = f"{rng.randrange(2, 140)} {rng.choice(STREETS)}"
    number = f"{rng.randrange(10**5):06}"
    time = f"{rng.randrange(8, 19)}:{rng.randrange(60):02}"
    return [
        Line([Phrase(shop.upper(), "vendor")]),
        Line([Phrase(address, "address")]),
        Line([Phrase("Receipt No:"), Phrase(number, "number")]),
        Line([Phrase("Date:"), Phrase(f"{day:%d/%m/%Y}", "date")], Phrase(time, "time")),
        Line(),
        *(Line([Phrase(item, "item")], Phrase(f"{price:.2f}", "price")) for item, price in items),
        Line(),
        Line([Phrase("TOTAL")], Phrase(f"{total:.2f}", "total")),
        Line([Phrase("Includes VAT 20%")], Phrase(f"{total / 6:.2f}", "tax")),
        Line([Phrase("Paid by card")], Phrase(f"{total:.2f}")),
        Line(),
        Line([Phrase("Sample receipt. Thank you!")]),
    ]


def worn(ink: Image.Image, seed: int) -> bytes:
    """Thermal paper: patches where the print has faded, a little blur, grain."""
    rng = np.random.default_rng(seed)
    patches = Image.fromarray(rng.uniform(0.05, 1.6, (14, 9)).astype(np.float32))
    strength = np.asarray(patches.resize(ink.size, Image.Resampling.BICUBIC)).clip(0.1, 0.85)
    printed = np.asarray(ink.filter(ImageFilter.GaussianBlur(rng.uniform(0.6, 1.3)))) * strength
    paper = (238 - printed + rng.normal(0, 5, printed.shape)).clip(0, 255)
    jpeg = io.BytesIO()
    Image.fromarray(paper.astype(np.uint8)).save(jpeg, "JPEG", quality=70)
    return jpeg.getvalue()

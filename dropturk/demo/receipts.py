"""Made-up receipts, worn enough that the model doubts a few words."""

import io
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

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

# Text at the left, text at the right.
Line = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Receipt:
    name: str
    jpeg: bytes
    words: list[Word]


def receipt(number: int) -> Receipt:
    rng = Random(number)
    lines = lines_of(rng)
    font_file = files("ocr_bridge") / "synth" / "assets" / rng.choice(FONTS)
    font = ImageFont.truetype(str(font_file), 22)
    ink = Image.new("L", (WIDTH, 2 * MARGIN + LINE_HEIGHT * len(lines)))
    pen = ImageDraw.Draw(ink)
    words = []
    for row, (left, right) in enumerate(lines):
        y = MARGIN + row * LINE_HEIGHT
        for x, phrase in ((MARGIN, left), (WIDTH - MARGIN - font.getlength(right), right)):
            for text in phrase.split():
                pen.text((x, y), text, 255, font)
                words.append(Word(text, quad_of(*pen.textbbox((x, y), text, font)), line=row))
                x += font.getlength(f"{text} ")
    return Receipt(f"sample-receipt-{number:02}.jpg", worn(ink, number), words)


def lines_of(rng: Random) -> list[Line]:
    shop = rng.choice(list(SHOPS))
    day = date(2026, 1, 1) + timedelta(days=rng.randrange(365))
    items = [(item, rng.randrange(95, 1900) / 100) for item in rng.sample(SHOPS[shop], 4)]
    total = sum(price for _, price in items)
    return [
        (shop.upper(), ""),
        (f"{rng.randrange(2, 140)} {rng.choice(STREETS)}", ""),
        (f"Receipt No: {rng.randrange(10**5):06}", ""),
        (f"Date: {day:%d/%m/%Y}", f"{rng.randrange(8, 19)}:{rng.randrange(60):02}"),
        ("", ""),
        *((item, f"{price:.2f}") for item, price in items),
        ("", ""),
        ("TOTAL", f"{total:.2f}"),
        ("Includes VAT 20%", f"{total / 6:.2f}"),
        ("Paid by card", f"{total:.2f}"),
        ("", ""),
        ("Sample receipt. Thank you!", ""),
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

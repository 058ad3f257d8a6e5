"""Made-up laboratory reports, whose fields have nothing in common with a receipt's.

Captions, their order and their place vary from page to page. Each page also has dates, names and
figures that are no field, so that a value cannot be told by its looks alone.
"""

import json
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random

import msgspec
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ocr_bridge.fields.schema import FieldSpec, Schema, Value
from ocr_bridge.page import Page, Word, quad_of

SCHEMA = Schema(
    (
        FieldSpec("sample"),
        FieldSpec("site"),
        FieldSpec("collected", "date"),
        FieldSpec("temperature", "number"),
        FieldSpec("substance", repeated=True, group="measurement"),
        FieldSpec("result", "number", repeated=True, group="measurement"),
    )
)
# The fields, and under "" and "-" the captions of what is no field.
CAPTIONS = {
    "sample": ["Sample ID", "Specimen", "Sample no."],
    "site": ["Site", "Taken at", "Location"],
    "collected": ["Collected", "Sampled on", "Date taken"],
    "temperature": ["Temperature", "Water temp."],
    "": ["Received", "Reported on", "Valid until"],
    "-": ["Order", "Batch", "Method ref."],
}
PLACES = ["North", "Lower", "Old", "Mill", "Quarry", "Harbour", "Station", "Orchard", "Upper"]
WATERS = ["Well", "Spring", "Outfall", "Reservoir", "Creek", "Tank", "Pond"]
SUBSTANCES = ["Nitrate", "Lead", "Free chlorine", "Iron", "Sulphate", "Copper", "Total hardness"]
FONTS = ["Arimo-Regular.ttf", "Tinos-Regular.ttf", "Cousine-Regular.ttf"]
WIDTH, HEIGHT, LINE = 1100, 1000, 40


def form(number: int) -> tuple[Image.Image, Page, list[Value]]:
    """A page's image, its true words and its values."""
    rng = Random(number)
    font_file = files("ocr_bridge") / "synth" / "assets" / rng.choice(FONTS)
    font = ImageFont.truetype(str(font_file), rng.randint(19, 23))
    image = Image.new("L", (WIDTH, HEIGHT), 245)
    pen = ImageDraw.Draw(image)
    words: list[Word] = []
    values: list[Value] = []

    def write(x: float, y: float, phrase: str, field: str = "") -> None:
        if field in SCHEMA.names:
            left, top, right, bottom = map(round, pen.textbbox((x, y), phrase, font))
            values.append(Value(field, phrase, (left, top, right, bottom)))
        line = len(words)
        for text in phrase.split():
            pen.text((x, y), text, 30, font)
            words.append(Word(text, quad_of(x, y, x + font.getlength(text), y + 26), 1.0, line))
            x += font.getlength(f"{text} ")

    left, y = rng.randint(40, 90), rng.randint(40, 120)
    write(left, y, rng.choice(["Water analysis report", "Certificate of analysis", "Test results"]))
    is_stacked, y = rng.random() < 0.4, y + 2 * LINE
    for place, field in enumerate(rng.sample(list(CAPTIONS), len(CAPTIONS))):
        x, top = left + 500 * (place % 2), y + place // 2 * LINE * (2.2 if is_stacked else 1)
        write(x, top, rng.choice(CAPTIONS[field]) + ("" if is_stacked else ":"))
        x, top = (x, top + 0.8 * LINE) if is_stacked else (x + 200, top)
        write(x, top, _filling(field, rng), field)
    y += LINE * (8 if is_stacked else 4)
    figures = rng.sample([rng.choice(["Result", "Found"]), "Limit"], 2)
    for column, heading in enumerate([rng.choice(["Substance", "Parameter"]), *figures, "Unit"]):
        write(left + 260 * column, y, heading)
    for substance in rng.sample(SUBSTANCES, rng.randint(3, 6)):
        y += LINE
        write(left, y, substance, "substance")
        for column, heading in enumerate(figures, 1):
            field = "" if heading == "Limit" else "result"
            write(left + 260 * column, y, f"{rng.uniform(0, 60):.1f}", field)
        write(left + 780, y, "mg/L")
    write(left, y + 2 * LINE, "These results relate only to the sample as it was received.")
    blurred = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 0.9)))
    return blurred, Page(WIDTH, HEIGHT, tuple(words)), values


def _filling(field: str, rng: Random) -> str:
    if field in ("collected", ""):
        day = date(2026, 1, 1) + timedelta(days=rng.randrange(365))
        return day.strftime(rng.choice(["%d/%m/%Y", "%d %b %Y", "%Y-%m-%d"]))
    if field == "site":
        return f"{rng.choice(PLACES)} {rng.choice(WATERS)}"
    if field == "temperature":
        return f"{rng.uniform(2, 25):.1f}"
    return f"{rng.choice(['WS', 'KR', 'TM'])}-{rng.randrange(10**4, 10**5)}"


def write_forms(folder: Path, numbers: range) -> Path:
    """Images in `folder`. Returns the file of their values, which lies beside it."""
    folder.mkdir(parents=True)
    labels = {}
    for number in numbers:
        image, _, values = form(number)
        image.save(folder / f"{number:03}.png")
        labels[f"{number:03}.png"] = msgspec.to_builtins(values)
    file = folder.with_name(f"{folder.name}-fields.json")
    file.write_text(json.dumps(labels))
    return file

"""Pages of a made-up newspaper of the 1760s, for docs/walkthrough.md.

They are set with the long s (ſ), which the bundled model takes for an f. That is a real fault of
OCR on old print, and one that a few hundred labels mend.
"""

import io
import re
import textwrap
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ocr_bridge.formats.geometry import pixels
from ocr_bridge.page import Word, quad_of

PHRASES = {
    "ship": "Swift,Success,Industry,Two Sisters,Constant,Goose,Resolve,Seahorse,Thistle,Falcon",
    "craft": "ship,sloop,schooner,vessel,frigate,small brig,fishing smack",
    "port": "Lisbon,Bristol,Boston,Ostend,Glasgow,Brest,Falmouth,Ipswich,Whitstable,Belfast",
    "day": "Monday,Tuesday,Wednesday,Thursday,Friday,Saturday",
    "casks": "casks,chests,sacks,baskets,cases,firkins,hogsheads",
    "goods": "salt,sugar,silk,cheese,raisins,soap,spices,flour,figs,mustard,oysters,muslin,coffee",
    "state": "fresh,sound,fine,coarse,choice,spoiled,scarce,useful",
    "event": "storm,frost,squall,mist,fog,thunderstorm",
    "part": "mast,sails,bowsprit,stern,mainsail,compass",
    "crew": "master,seamen,passengers,sailors,officers,surgeon",
    "place": "Custom House,coffee house,east stairs,fish market,south side,warehouse",
}
SENTENCES = [
    "On {day} last the {craft} {ship} sailed for {port} with {count} {casks} of {goods}.",
    "The {ship}, from {port}, lost her {part} in a sudden {event}, but the {crew} got safe ashore.",
    "To be sold at the {place} on {day}, {count} {casks} of {state} {goods}.",
    "We hear from {port} that {goods} is now so {state} as to raise some surprise.",
    "A {craft} was seen off {port} in the {event}, and is supposed to be the {ship}.",
    "Any person who desires a passage to {port} should speak with the {crew} at the {place}.",
]
WIDTH, MARGIN, LINE_HEIGHT, LINE_LETTERS, LINES = 820, 50, 40, 62, 12
# At least two of eight pages are held out, which gives the gate the 200 words that it needs.
LABELLED_PAGES, NEW_PAGES = range(1, 9), range(9, 11)


@dataclass(frozen=True, slots=True)
class GazettePage:
    jpeg: bytes
    words: list[Word]

    @property
    def icdar(self) -> str:
        """The labels as an ICDAR file: a line for each word, with its corners and its text."""
        rows = ([*(n for corner in pixels(w.quad) for n in corner), w.text] for w in self.words)
        return "".join(",".join(map(str, row)) + "\n" for row in rows)


def write_samples(folder: Path) -> None:
    """`scans` are to learn from, with their `labels`. `new` pages are for the finished model."""
    for name in ("scans", "labels", "new"):
        (folder / name).mkdir(parents=True)
    for number in LABELLED_PAGES:
        page = gazette_page(number)
        (folder / "scans" / f"page-{number}.jpg").write_bytes(page.jpeg)
        (folder / "labels" / f"page-{number}.txt").write_text(page.icdar, encoding="utf-8")
    for number in NEW_PAGES:
        (folder / "new" / f"page-{number}.jpg").write_bytes(gazette_page(number).jpeg)


def gazette_page(number: int) -> GazettePage:
    rng = Random(number)
    news = " ".join(sentence(rng) for _ in range(2 * LINES))
    lines = textwrap.wrap(news, LINE_LETTERS)[:LINES]
    font_file = files("ocr_bridge") / "synth" / "assets" / "Tinos-Regular.ttf"
    font = ImageFont.truetype(str(font_file), 28)
    ink = Image.new("L", (WIDTH, 2 * MARGIN + LINE_HEIGHT * LINES))
    pen, words = ImageDraw.Draw(ink), []
    for row, line in enumerate(lines):
        x, y = float(MARGIN), MARGIN + row * LINE_HEIGHT
        for text in with_long_s(line).split():
            pen.text((x, y), text, 255, font)
            words.append(Word(text, quad_of(*pen.textbbox((x, y), text, font)), line=row))
            x += font.getlength(f"{text} ") + 3
    return GazettePage(scanned(ink, number), words)


def sentence(rng: Random) -> str:
    chosen = {name: rng.choice(phrases.split(",")) for name, phrases in PHRASES.items()}
    return rng.choice(SENTENCES).format(count=rng.randrange(12, 300), **chosen)


def with_long_s(text: str) -> str:
    """Printers used it for every small s except one that ends a word."""
    return re.sub(r"s(?=[a-z])", "ſ", text)


def scanned(ink: Image.Image, seed: int) -> bytes:
    printed = np.asarray(ink.filter(ImageFilter.GaussianBlur(0.6))) * 0.85
    paper = 236 - printed + np.random.default_rng(seed).normal(0, 4, printed.shape)
    jpeg = io.BytesIO()
    Image.fromarray(paper.clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()

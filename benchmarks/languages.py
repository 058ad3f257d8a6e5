"""The bundled model on generated pages in each of its languages, in fonts that it never learnt.

    python -m benchmarks.languages FONTS [--pages 2] [--model DIR]

FONTS is the folder that `ocr-bridge rebuild` downloads, by default build/model/fonts. The words
come from the lists that the model learnt from. No language is named to the engine.
"""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import click
import numpy as np

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.formats.geometry import scaled
from ocr_bridge.languages import LANGUAGES, both_cases, in_capitals
from ocr_bridge.metrics import PageScorer
from ocr_bridge.page import Word
from ocr_bridge.synth import FontLibrary, damage
from ocr_bridge.synth.fonts import Font, font_files, load_font
from ocr_bridge.synth.sheet import Sheet, Style
from ocr_bridge.synth.vocabulary import common_word, respelt, untaught_word, words_of
from ocr_bridge.train.pretrain.font_packages import is_held_out

SIDE, MARGIN, PITCH = 1000, 40, 50
SURE = 0.9
SCANNED_SIDE = 800  # as 10-point type at 180 dpi


def sentence(rng: Random, code: str) -> str:
    language = LANGUAGES[code]
    words = [common_word(rng, words_of(code)) for _ in range(14)]
    if language.stand_in:
        words = [respelt(rng, word, rng.choice(language.letters)) for word in words]
    words[0] = in_capitals(words[0][0], code) + words[0][1:]
    words[rng.randrange(6)] += rng.choice(",.")
    return " ".join(words)


def scanned_page(
    rng: Random, code: str, fonts: list[Font], write: Callable[[], str]
) -> tuple[np.ndarray, list[Word]]:
    letters = set(both_cases(code))
    able = [font for font in fonts if letters <= font.characters - font.composed]
    sheet = Sheet(rng, FontLibrary(), SIDE, code)
    for baseline in range(MARGIN + PITCH, SIDE - MARGIN, PITCH):
        sheet.line += 1
        if run := sheet.set(write(), Style(rng.choice(able)), SIDE - 2 * MARGIN):
            sheet.place(run, MARGIN, baseline)
    ink = damage.shrink(sheet.ink.astype(np.float32) / 255, rng, SCANNED_SIDE)
    grey = damage.capture(damage.on_paper(ink, rng), rng, text_height=24, harshness=0.55)
    scale = SCANNED_SIDE / SIDE
    return grey, [Word(w.text, scaled(w.quad, scale, scale), line=w.line) for w in sheet.words]


def sure_of_untaught(engine: NativeEngine, fonts: list[Font]) -> float:
    """Of the words with a letter that is not in the alphabet, the percentage read as sure."""
    rng, sure, words = Random("untaught"), 0, 0
    for code in ("en", "en", "ru", "el"):
        write = partial(with_untaught_letters, rng, code)
        grey, printed = scanned_page(rng, code, fonts, write)
        found = engine.read(grey).words
        for word in printed:
            if not set(word.text) <= set(engine.recognizer.alphabet.characters):
                read = min(found, key=lambda other: math.dist(other.box, word.box))
                sure, words = sure + (read.confidence >= SURE), words + 1
    return round(100 * sure / words, 1)


def with_untaught_letters(rng: Random, code: str) -> str:
    words = sentence(rng, code).split()
    words[1::3] = (untaught_word(rng, code) for _ in words[1::3])
    return " ".join(words)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pages", type=click.IntRange(1), default=2, help="For each language.")
@click.option("--model", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path, pages: int, model: Path | None) -> None:
    fonts = [font for file in font_files(folder) if is_held_out(file) for font in load_font(file)]
    if not fonts:
        raise click.ClickException(f"{folder} has none of the fonts that are kept out of training.")
    engine, figures = NativeEngine(model), {}
    print(f"{'':48}{'F1':>6}{'CER':>6}")
    for code, language in LANGUAGES.items():
        rng, scorer = Random(code), PageScorer()
        for _ in range(pages):
            grey, words = scanned_page(rng, code, fonts, partial(sentence, rng, code))
            scorer.add(words, engine.read(grey).words, ())
        figures[code] = {name: round(scorer.scores()[name], 1) for name in ("f1", "cer")}
        print(
            f"{language.name:48}{figures[code]['f1']:6.1f}{figures[code]['cer']:6.1f}", flush=True
        )
    sure = sure_of_untaught(engine, fonts)
    print(f"Words with a letter outside the alphabet that are read at {SURE} or more: {sure}%")
    print(json.dumps(figures | {"untaught_read_as_sure": sure}))


if __name__ == "__main__":
    main()

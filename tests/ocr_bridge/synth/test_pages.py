from random import Random

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.recognize.alphabet import LATIN, UNKNOWN, Alphabet
from ocr_bridge.synth import FontLibrary, make_page
from ocr_bridge.synth.fonts import ASSETS, load_font
from ocr_bridge.synth.text import Writer
from ocr_bridge.train.crops import synthetic_crops


def test_a_seed_gives_the_same_page():
    (first, page), (second, again) = (make_page(Random(5), FontLibrary()) for _ in range(2))
    assert np.array_equal(first, second)
    assert page == again
    assert first.shape == (page.height, page.width)


def test_crops_say_what_their_labels_say():
    rng = Random(0)
    samples = [s for _ in range(6) for s in synthetic_crops(rng, *make_page(rng, FontLibrary()))]
    readings = NativeEngine().recognize([crop for crop, _ in samples])
    assert np.mean([r.text == text for r, (_, text) in zip(readings, samples, strict=True)]) > 0.7


def test_a_vocabulary_is_drawn_if_a_font_has_its_letters():
    pages = [make_page(Random(seed), FontLibrary(), ["кӧні", "ᚠᚢᚦ"])[1] for seed in range(3)]
    text = " ".join(page.text for page in pages).lower()
    assert "кӧні" in text
    assert "ᚠ" not in text


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers())
def test_the_bundled_alphabet_covers_what_is_written(seed):
    writer, alphabet = Writer(Random(seed)), Alphabet(LATIN)
    text = " ".join([writer.prose(8), writer.item(), writer.label(), writer.value()])
    assert UNKNOWN not in alphabet.decode(alphabet.encode(text))


def remapped(folder, changes):
    font = TTFont(ASSETS / "Arimo-Regular.ttf")
    for table in font["cmap"].tables:
        table.cmap |= {ord(key): table.cmap[ord(value)] for key, value in changes.items()}
    font.save(folder / "font.ttf")
    return load_font(folder / "font.ttf")


@pytest.mark.parametrize("changes", [{"é": "й"}, {"7": " "}])
def test_a_font_with_a_wrong_or_empty_glyph_is_refused(tmp_path, changes):
    assert remapped(tmp_path, changes) == []


def test_an_accented_letter_drawn_without_its_accent_is_given_one(tmp_path):
    [font] = remapped(tmp_path, {"é": "e"})
    assert len(font.glyph("é").ink) > len(font.glyph("e").ink) + 3
    assert "è" not in font.composed


def test_a_file_that_is_no_font_is_passed_over(tmp_path):
    (tmp_path / "font.ttf").write_text("not a font")
    assert load_font(tmp_path / "font.ttf") == []

from random import Random

import cv2
import numpy as np
import pytest

from ocr_bridge.languages import LANGUAGES
from ocr_bridge.recognize.alphabet import MULTILINGUAL, UNKNOWN, Alphabet
from ocr_bridge.synth import FontLibrary
from ocr_bridge.synth.fonts import ASSETS, load_font
from ocr_bridge.synth.glyphs import base_letter, with_accents
from ocr_bridge.synth.multilingual import MultilingualWriter
from ocr_bridge.synth.pen import Hand
from ocr_bridge.synth.recordings import Recording, samples_by_writer
from ocr_bridge.synth.sheet import Sheet, Style
from ocr_bridge.synth.typewriter import Typewriter

[SANS] = load_font(ASSETS / "Arimo-Regular.ttf")
STEM, RING = [(0, 0), (0, 100)], [(30, 70), (55, 45), (80, 70), (55, 100), (30, 70)]


@pytest.mark.parametrize(
    ("letter", "parts"), [("ř", 2), ("ő", 3), ("í", 2), ("ı", 1), ("ł", 1), ("ệ", 3), ("ӧ", 3)]
)
def test_an_accent_is_drawn_onto_a_plain_letter(letter, parts):
    plain = SANS.glyph(base_letter(letter))
    ink = with_accents(plain, letter, Random(0)).ink
    assert ink.tobytes() != plain.ink.tobytes()
    assert cv2.connectedComponents((ink > 128).astype("uint8"))[0] - 1 == parts


def test_a_typewriter_gives_every_letter_the_same_room():
    rng = Random(0)
    typewriter = Typewriter(rng, SANS)
    assert {typewriter.strike(rng, SANS, letter).advance for letter in "iMž"} == {typewriter.pitch}


def test_unjoined_writing_is_cut_into_letters_and_joined_writing_is_not():
    apart = Recording("a", "lo", [np.array(STEM), np.array(RING)])
    joined = Recording("b", "lo", [np.array(STEM + RING)])
    first, second = samples_by_writer([apart, joined])
    assert (set(first.letters), second.letters) == ({"l", "o"}, {})
    assert [text for text, _ in second.words] == ["lo"]


def test_a_recorded_word_takes_the_place_of_a_word_within_its_punctuation():
    samples = samples_by_writer([Recording("a", "ll", [np.array(STEM), np.add(STEM, (30, 0))])])
    hand = Hand(SANS, frozenset(), np.ones((5, 5), np.uint8), 1, 0.02, samples, whole_words=1)
    run = Sheet(Random(0), FontLibrary(), 400).set("(garden), 25", Style(SANS, hand=hand), 400)
    assert [text for text, _, _ in run.spans] == ["(ll),", "25"]


@pytest.mark.parametrize("code", ["vi", "kv", "el", "mt"])
def test_every_letter_of_a_language_is_practised_and_few_are_unknown(code):
    alphabet, text = Alphabet(MULTILINGUAL), MultilingualWriter(Random(0), code).prose(6000)
    assert set(LANGUAGES[code].letters) <= set(text)
    assert 0 < alphabet.decode(alphabet.encode(text)).count(UNKNOWN) < 0.005 * len(text)

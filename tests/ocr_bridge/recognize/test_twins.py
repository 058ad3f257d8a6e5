import numpy as np
import pytest

from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.recognize.ctc import best_tokens
from ocr_bridge.recognize.twins import Twins
from tests.ocr_bridge.printing import joined

ALPHABET = Alphabet(LATIN + "абвгдежзиклмнопрстухКСІӧ")
RUNNER_UP = dict(zip("aceopxKCIöасеорхКСІӧ", "асеорхКСІӧaceopxKCIö", strict=True))


def settled(text, sure=0.7):
    """The network is only `sure` of each letter that has a twin."""
    chances = np.zeros((6 * len(text), len(ALPHABET)), np.float32)
    chances[:, 0] = 1
    for frame, letter in zip(chances[::6], text, strict=True):
        frame[0], frame[ALPHABET.classes[letter]] = 0, sure
        frame[ALPHABET.classes[RUNNER_UP.get(letter, letter)]] += 1 - sure
    frames = joined(ALPHABET, chances)
    Twins(ALPHABET).settle(frames)
    return best_tokens(frames, ALPHABET)[0]


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("mеan", "mean"),
        ("мecто", "место"),
        ("К. Smith", "K. Smith"),
        ("web-дом", "web-дом"),
        ("дом hall", "дом hall"),
    ],
)
def test_a_word_is_spelt_in_one_script(read, meant):
    tokens = settled(read)
    assert " ".join(token.text for token in tokens) == meant
    assert min(token.chance for token in tokens) > 0.99


def test_a_roman_numeral_in_a_cyrillic_line_stays_latin():
    assert settled("III том", sure=0.9)[0].text == "III"


def test_a_mixed_spelling_that_was_learnt_stands():
    assert settled("вöл", sure=0.9999)[0].text == "вöл"

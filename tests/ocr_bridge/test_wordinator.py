import pytest

from ocr_bridge.detect.lines import Line
from ocr_bridge.recognize.alphabet import LATIN, UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import Token
from ocr_bridge.wordinator import Wordinator, extents, is_noise
from tests.ocr_bridge.printing import frames_of

ALPHABET = Alphabet(LATIN + "дом")


def read(*steps):
    wordinator = Wordinator(ALPHABET, ["the", "total", "due", "sold"])
    return wordinator.tokens(frames_of(ALPHABET, *steps))


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ((*"To", {"f": 0.6, "t": 0.4}, *"al"), ["Total"]),
        ((*"To", {" ": 0.6, "": 0.4}, *"tal"), ["Total"]),
        ((*"Total", {"": 0.6, " ": 0.4}, *"due"), ["Total", "due"]),
        ((*"To", {UNKNOWN: 0.6, "t": 0.4}, *"al"), ["Total"]),
    ],
)
def test_a_doubtful_word_is_mended_merged_or_split_and_stays_doubtful(steps, words):
    tokens = read(*steps)
    assert [token.text for token in tokens] == words
    assert all(token.chance < 0.5 for token in tokens)


@pytest.mark.parametrize(
    ("steps", "word"),
    [
        ((*"To", {"f": 0.985, "t": 0.015}, *"al"), "Tofal"),
        (({"5": 0.55, "S": 0.45}, *"OLD"), "5OLD"),
        (({"д": 0.55, "d": 0.45}, {"о": 0.55, "u": 0.45}, {"м": 0.55, "e": 0.45}), "дом"),
    ],
)
def test_confident_words_codes_and_other_scripts_are_left_alone(steps, word):
    assert [token.text for token in read(*steps)] == [word]


@pytest.mark.parametrize(
    ("text", "chance", "sureness", "noise"),
    [
        ("•", 0.9, 0.7, True),
        ("1", 0.3, 0.7, True),
        ("1", 0.99, 0.8, False),
        ("Smyth", 0.01, 0.9, False),
    ],
)
def test_the_less_a_line_says_the_surer_it_must_be(text, chance, sureness, noise):
    line = Line((0, 0), (1, 0), 50, 10, sureness=sureness)
    assert is_noise([Token(text, chance, 0, 1, 2, 3)], line) == noise


def test_words_end_where_the_detector_saw_the_gap():
    line = Line((0, 0), (1, 0), 100, 10, gaps=((20, 22), (43, 55)))
    assert extents(read(*"Total due"), line, 0, 10) == [(-1, 46), (54, 95)]

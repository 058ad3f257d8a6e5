import pytest

from ocr_bridge.detect.lines import Line
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import MULTILINGUAL, UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import Token
from ocr_bridge.recognize.lexicon import Lexicons
from ocr_bridge.wordinator import Wordinator, extents, is_noise
from tests.ocr_bridge.printing import frames_of

ALPHABET, LEXICONS = Alphabet(MULTILINGUAL), Lexicons(ModelFolder.open())
CZECH = "Ředitel nám včera řekl, že se to ještě musí udělat, protože jsme na konci roku"
ESTONIAN = "Direktor ütles meile eile, et see tuleb veel ära teha, sest aasta hakkab lõppema"


def read(*steps, on_page=""):
    wordinator = Wordinator(ALPHABET, LEXICONS)
    if on_page:
        line = frames_of(ALPHABET, *(step for letter in on_page for step in (letter, "")))
        wordinator = wordinator.for_page(line)
    return wordinator.tokens(frames_of(ALPHABET, *steps))[0]


@pytest.mark.parametrize(
    ("steps", "page", "word"),
    [
        ((*"pr", {"a": 0.6, "á": 0.4}, *"ce"), CZECH, "práce"),
        ((*"pr", {"a": 0.6, "á": 0.4}, *"ce"), "", "prace"),
        (({"č": 0.6, "c": 0.4}, *"ash"), "", "čash"),
        (({"Ł": 0.6, "L": 0.4}, *"ondon"), "", "Łondon"),
        ((*"To", {"f": 0.6, "t": 0.4}, *"al"), ESTONIAN, "Tofal"),
        (({"C": 0.9, "С": 0.1}, {"O": 0.9, "О": 0.1}), "Пожалуйста, сохраните", "СО"),
        (("С", "3"), "Resistors and diodes", "C3"),
    ],
)
def test_only_the_language_of_the_page_has_a_say(steps, page, word):
    assert [token.text for token in read(*steps, on_page=page)] == [word]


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


@pytest.mark.parametrize(("doubt", "word"), [(0.15, "Corner"), (0.01, "Comer")])
def test_an_m_gives_way_to_rn_only_if_the_network_half_saw_it(doubt, word):
    steps = (*"Co", {"m": 1 - doubt, "r": doubt}, {"": 1 - doubt, "n": doubt}, *"er")
    assert [token.text for token in read(*steps)] == [word]


def test_two_unlisted_words_are_not_joined():
    assert [token.text for token in read(*"Darul", {" ": 0.8, "": 0.2}, *"ehsan")] == [
        "Darul",
        "ehsan",
    ]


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
    first_frame = frames_of(ALPHABET, "").lines[0].start
    assert extents(read(*"Total due"), line, -10 * first_frame, 10) == [(-1, 46), (54, 95)]

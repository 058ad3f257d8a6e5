import pytest

from ocr_bridge.recognize.alphabet import LATIN, MULTILINGUAL, Alphabet
from ocr_bridge.recognize.ctc import best_tokens
from ocr_bridge.recognize.second_opinion import Doubt
from tests.ocr_bridge.printing import frames_of

WIDE, WESTERN = Alphabet(MULTILINGUAL), Alphabet(LATIN)


def blended(own, western):
    frames = frames_of(WIDE, *own)
    Doubt(frames).blend(frames.lines, frames_of(WESTERN, *western))
    return best_tokens(frames, WIDE)[0]


def asked(*steps):
    frames = frames_of(WIDE, *steps)
    return [WIDE.decode(frames.path[span]) for span in Doubt(frames).spans()]


def test_the_surer_reading_wins_and_the_disagreement_shows():
    [token] = blended((*"To", {"f": 0.7, "t": 0.3}, *"al"), "Total")
    assert token.text == "Total"
    assert token.chance < 0.9


def test_a_letter_that_the_western_recogniser_lacks_is_not_overruled():
    [token] = blended((*"do", {"ğ": 0.85, "g": 0.15}, *"rudan"), "dogrudan")
    assert (token.text, token.chance) == ("doğrudan", pytest.approx(0.85))


def test_sure_words_are_left_alone():
    tokens = blended((*"due ", {"f": 0.6, "t": 0.4}, *"ax"), "dug tax")
    assert [token.text for token in tokens] == ["due", "tax"]


def test_only_the_doubtful_words_are_read_again():
    doubt = {"d": 0.5, "o": 0.5}
    assert asked(*"a b c yy", doubt, *"xx e f g") == [" yydxx"]
    assert asked(doubt, *"ue a ", doubt) == ["due a d"]
    assert asked(doubt, *"ue far more than just a few of the words further on", doubt) == [
        "due",
        " ond",
    ]
    assert asked(*"all sure") == []


def test_a_line_with_a_clear_letter_that_it_lacks_is_not_read_again():
    assert asked(*"doğ", {"r": 0.5, "n": 0.5}) == []


def test_nor_is_one_with_an_underscore_or_with_several_likely_letters_that_it_lacks():
    likely, doubt = {"ă": 0.75, "a": 0.25}, {"r": 0.5, "n": 0.5}
    assert asked(*"user_i", doubt) == []
    assert asked(likely, "m", likely, "t", likely, doubt) == []
    assert asked(likely, "m", doubt) == ["ămn"]

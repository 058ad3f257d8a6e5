import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge.scripts import flip_right_to_left, script_of


@pytest.mark.parametrize(
    ("text", "script"),
    [("Total:", "Latn"), ("Größe", "Latn"), ("сӧмын,", "Cyrl"), ("Мoсква", "Cyrl"), ("12.50", "")],
)
def test_a_word_has_the_script_of_most_of_its_letters(text, script):
    assert script_of(text) == script


@pytest.mark.parametrize(
    ("typed", "on_paper"),
    [
        ("Größe 12", "Größe 12"),
        ("אבג דה", "הד גבא"),
        ("אבג 12.50", "12.50 גבא"),
        ("אבגדהוז New York אב", "בא New York זוהדגבא"),
        ("Shalom is אבג.", "Shalom is גבא."),
    ],
)
def test_right_to_left_text_is_put_in_the_order_of_its_pixels(typed, on_paper):
    assert flip_right_to_left(typed) == on_paper


@given(st.lists(st.sampled_from(["אבג", "דהו,", "ابت", "12.50", "7", "New", "a"]), max_size=8))
def test_flipping_twice_gives_the_text_back(words):
    text = " ".join(words)
    assert flip_right_to_left(flip_right_to_left(text)) == text

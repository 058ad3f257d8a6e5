import pytest
from hypothesis import given
from hypothesis import strategies as st

from dropturk.base.errors import Refused
from dropturk.base.text import MAX_TRANSCRIPTION, file_name, transcription


@pytest.mark.parametrize("text", ["NA", "null", "0012", "1.50", "1e5", "=1+1", "<b>", "שלום"])
def test_text_stays_as_typed(text):
    assert transcription(text) == text


def test_one_word_has_one_spelling():
    assert transcription(" cafe\u0301\u00a0\tau lait\n") == "café au lait"


@pytest.mark.parametrize("text", ["a\0b", "\ud800", "x" * (MAX_TRANSCRIPTION + 1)])
def test_what_cannot_be_stored_is_refused(text):
    with pytest.raises(Refused):
        transcription(text)


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"])))
def test_cleaning_twice_changes_nothing(text):
    assert transcription(transcription(text)) == transcription(text)


@given(st.text(st.characters(), max_size=400))
def test_any_file_name_can_be_stored(name):
    stored = file_name(name)
    assert len(stored) <= 255
    assert b"\0" not in stored.encode()

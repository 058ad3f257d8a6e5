import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge.recognize.alphabet import LATIN, UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import alternatives, best_tokens
from tests.ocr_bridge.printing import frames_of

ALPHABET = Alphabet(LATIN)


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["a", "b", " ", ""]), min_size=1))
def test_repeats_and_blanks_are_dropped_and_words_split_at_spaces(steps):
    tokens = best_tokens(frames_of(ALPHABET, *steps), ALPHABET)
    assert [t.text for t in tokens] == "".join(step for step, _ in itertools.groupby(steps)).split()
    assert all(t.chance == 1 and t.start <= t.first <= t.last < t.end for t in tokens)


def test_doubt_about_a_letter_falls_on_its_word_alone():
    tokens = best_tokens(frames_of(ALPHABET, "a", " ", {"b": 0.6, "h": 0.4}), ALPHABET)
    assert [token.chance for token in tokens] == pytest.approx([1, 0.6])


def test_doubt_about_timing_is_no_doubt():
    [token] = best_tokens(
        frames_of(ALPHABET, {"a": 0.4, "": 0.6}, "a", {"a": 0.5, "b": 0.5}, "b"), ALPHABET
    )
    assert (token.text, token.chance) == ("ab", pytest.approx(1))


def test_alternatives_add_up_every_path_to_a_text():
    found = alternatives(frames_of(ALPHABET, *[{"a": 0.4, "": 0.6}] * 2))
    chances = {ALPHABET.decode(classes): chance for classes, (chance, _) in found.items()}
    assert chances == pytest.approx({"a": 0.64, "": 0.36})


def test_curly_quotes_are_learnt_as_typed_and_other_scripts_as_unknown():
    assert ALPHABET.decode(ALPHABET.encode("“It’s” я")) == f'"It\'s" {UNKNOWN}'

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge.recognize.alphabet import LATIN, UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import alternatives, best_paths, best_tokens, spelt
from ocr_bridge.recognize.frames import Frames
from tests.ocr_bridge.printing import chances_of, frames_of, joined

ALPHABET = Alphabet(LATIN)


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["a", "b", " ", ""]), min_size=1))
def test_repeats_and_blanks_are_dropped_and_words_split_at_spaces(steps):
    [tokens] = best_tokens(frames_of(ALPHABET, *steps), ALPHABET)
    assert [t.text for t in tokens] == "".join(step for step, _ in itertools.groupby(steps)).split()
    assert all(t.chance == 1 and t.start <= t.first <= t.last < t.end for t in tokens)


def test_doubt_about_a_letter_falls_on_its_word_alone():
    [tokens] = best_tokens(frames_of(ALPHABET, "a", " ", {"b": 0.6, "h": 0.4}), ALPHABET)
    assert [token.chance for token in tokens] == pytest.approx([1, 0.6])


def test_doubt_about_timing_is_no_doubt():
    [[token]] = best_tokens(
        frames_of(ALPHABET, {"a": 0.4, "": 0.6}, "a", {"a": 0.5, "b": 0.5}, "b"), ALPHABET
    )
    assert (token.text, token.chance) == ("ab", pytest.approx(1))


def test_alternatives_add_up_every_path_to_a_text():
    found = alternatives(chances_of(ALPHABET, *[{"a": 0.4, "": 0.6}] * 2), width=12)
    chances = {ALPHABET.decode(classes): chance for classes, (chance, _) in found.items()}
    assert chances == pytest.approx({"a": 0.64, "": 0.36})


STEPS = st.sampled_from(
    ["a", "b", " ", "", {"a": 0.6, "": 0.4}, {"b": 0.7, "a": 0.3}, {" ": 0.6, "": 0.4}]
)


@settings(derandomize=True)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=6), min_size=2, max_size=4))
def test_a_line_reads_the_same_alone_and_among_others(lines):
    together = joined(ALPHABET, *(chances_of(ALPHABET, *steps) for steps in lines))
    for steps, tokens in zip(lines, best_tokens(together, ALPHABET), strict=True):
        [alone] = best_tokens(frames_of(ALPHABET, *steps), ALPHABET)
        assert [token[:2] for token in tokens] == [token[:2] for token in alone]


@settings(derandomize=True)
@given(st.lists(STEPS, min_size=1, max_size=5))
def test_the_beam_search_agrees_with_the_sum_over_all_paths(steps):
    chances = chances_of(ALPHABET, *steps)
    found = alternatives(chances, width=100)
    assert all(spelt(path) == text and len(path) == len(steps) for text, (_, path) in found.items())
    totals, _ = best_paths(chances, list(found))
    assert [chance for chance, _ in found.values()] == pytest.approx(totals)


def test_logits_become_chances():
    frames = Frames.of_logits([np.log(np.float32([[1, 3, 1e-30], [8, 1, 1]])) + 50], space=2)
    [line] = frames.lines
    assert frames.chances[line] == pytest.approx(
        np.array([[0.25, 0.75, 0], [0.8, 0.1, 0.1]]), abs=1e-5
    )
    assert frames.path.tolist() == [0, 2, 0, 1, 0, 0, 2, 0]


def test_curly_quotes_are_learnt_as_typed_and_other_scripts_as_unknown():
    assert ALPHABET.decode(ALPHABET.encode("“It’s” я")) == f'"It\'s" {UNKNOWN}'

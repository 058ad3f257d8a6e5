import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge.metrics import PageScorer, TextScorer
from ocr_bridge.page import Word, quad_of


def word(text, left, right=None):
    return Word(text, quad_of(left, 0, right or left + 40, 20))


def page_scores(labels, found, **options):
    tally = PageScorer()
    tally.add(labels, found, **options)
    return tally.scores()


def test_crops_are_scored_by_label_word_and_character():
    tally = TextScorer()
    tally.add("Total due", "Total dve")
    tally.add("é", "e\u0301")
    assert tally.scores() == pytest.approx(
        {"accuracy": 50, "precision": 66.67, "recall": 66.67, "f1": 66.67, "cer": 10}, abs=0.01
    )


@given(st.lists(st.text(), min_size=1))
def test_a_label_matches_itself(labels):
    tally = TextScorer(ignore_case=True)
    for label in labels:
        tally.add(label, label)
    assert (tally.scores()["accuracy"], tally.scores()["cer"]) == (100, 0)


def test_right_words_in_the_wrong_places_count_only_as_a_bag():
    scores = page_scores([word("ab", 0), word("cd", 50)], [word("cd", 0), word("ab", 50)])
    assert (scores["f1"], scores["accuracy"], scores["f1_boxed"], scores["cer"]) == (100, 0, 0, 100)


def test_words_are_compared_with_the_labelled_line_they_lie_in():
    scores = page_scores([word("NET TOTAL", 0, 90)], [word("NET", 0), word("Total", 50)])
    assert (scores["accuracy"], scores["f1_caseless"], scores["phrases"]) == (50, 100, 100)


def test_extra_words_count_unless_their_region_is_unlabelled():
    labels, found = [word("ab", 0)], [word("ab", 0), word("x", 50)]
    assert (page_scores(labels, found)["precision"], page_scores(labels, found)["cer"]) == (50, 50)
    assert page_scores(labels, found, ignored=[found[1].quad])["precision"] == 100
    assert page_scores(labels, found, complete=False)["precision"] == 100


def test_empty_pages_can_be_scored():
    assert page_scores([word("ab", 0)], [])["cer"] == 100
    assert page_scores([], [word("ab", 0)])["precision"] == 0


def test_ignoring_case_applies_to_every_score():
    tally = PageScorer(ignore_case=True)
    tally.add([word("TOTAL", 0)], [word("Total", 0)])
    assert {name for name, score in tally.scores().items() if score != 100} == {"cer"}

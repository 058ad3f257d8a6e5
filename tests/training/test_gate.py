from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dropturk.training.comparing import confusions
from dropturk.training.gate import Pair, Result, noise
from tests.training.helpers import scores


def failures(challenger, incumbent, margin=0.02):
    checks = Result(challenger, incumbent, margin).checks
    return {check.name: check.message for check in checks if not check.passed}


def test_a_clear_gain_passes():
    assert failures(scores(950), scores(900)) == {}


@pytest.mark.parametrize(("words", "more"), [(0, 200), (60, 140)])
def test_too_few_labels_says_how_many_more(words, more):
    said = failures(scores(words, words), scores(0, words))
    assert said == {"enough": f"Too few test labels: label {more} more held-out words."}


def test_a_gain_within_the_noise_says_what_would_settle_it():
    assert "About 3,00" in failures(scores(910), scores(900))["better"]


def test_a_gain_does_not_excuse_forgetting():
    assert set(failures(scores(990, general=0.8), scores(900))) == {"general"}


def test_a_better_recogniser_does_not_excuse_a_worse_detector():
    assert set(failures(scores(990, pages=0.7), scores(900, pages=0.8))) == {"pages"}


def test_a_gain_on_one_page_alone_is_noise():
    spread = [Pair(n % 10, 1, n < 50) for n in range(1000)]
    on_one_page = [Pair(n // 100, 1, n < 50) for n in range(1000)]
    assert noise(spread) < 0.05 < noise(on_one_page)


def test_equal_models_seldom_pass():
    rng, passes = Random(0), 0
    for _ in range(200):
        gains = rng.choices((-1, 0, 1), (1, 18, 1), k=400)
        passes += sum(gains) / 400 > noise([Pair(n // 20, 1, g) for n, g in enumerate(gains)])
    assert passes <= 8


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-1, 1))))
def test_noise_is_the_same_whichever_model_is_the_challenger(rows):
    one_way, other = ([Pair(page, 1, sign * gain) for page, gain in rows] for sign in (1, -1))
    assert noise(one_way) == pytest.approx(noise(other))


def test_confusions_count_swapped_missed_and_added_characters():
    counts = confusions([("10", "1O"), ("20", "2O"), ("a.", "a"), ("b", "b,")])
    assert counts == {("0", "O"): 2, (".", ""): 1, ("", ","): 1}

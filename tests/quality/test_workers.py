import random

import pytest

from dropturk.quality.misreadings import misreading
from dropturk.quality.stopping import NextStep, closing_confidence, may_pass_unseen, next_step
from dropturk.quality.tallies import Tally, model_accuracy
from dropturk.quality.workers import WINDOW, Concern, Observation, concern, gold_rate, is_rushed


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Observation(credit=0.05), Concern.JUNK),
        (Observation(gave_up=True), Concern.FLAGGING),
        (Observation(credit=0.0, gave_up=True), Concern.FLAGGING),
        (Observation(planted=True), Concern.RUBBER_STAMPING),
        (Observation(credit=1.0, rushed=True), Concern.SPEED),
        (Observation(credit=0.99, gave_up=True), None),
        (Observation(), None),
    ],
)
def test_a_window_of_like_answers_names_its_concern(answer, expected):
    assert concern([answer] * WINDOW) == expected


def test_good_workers_are_never_a_concern():
    rng = random.Random(0)
    answers = [Observation(credit=float(rng.random() < 0.9)) for _ in range(20_000)]
    assert not any(concern(answers[at : at + WINDOW]) for at in range(0, len(answers), 5))


def test_hard_material_is_not_held_against_a_worker():
    answers = [Observation(credit=float(n % 3 == 2)) for n in range(WINDOW)]
    assert concern(answers, peers=0.95) == Concern.JUNK
    assert concern(answers, peers=0.5) is None


def test_a_fast_typist_is_not_rushed():
    assert not is_rushed(600, typed=6)
    assert is_rushed(80, typed=0)


def test_gold_is_frequent_for_newcomers_and_suspects_and_rare_for_the_proven():
    proven = Tally(970, 1000)
    assert gold_rate(0, Tally(), 0) > 0.3
    assert gold_rate(1000, proven, 0) == 0.01 < gold_rate(1000, Tally(700, 1000), 0)
    assert gold_rate(1000, proven, failed_lately=2) == 0.5


def test_gold_is_rarer_still_where_most_answers_are_checked_by_agreement():
    assert gold_rate(1000, Tally(970, 1000), 0, types_blind=True) == 0.005
    assert gold_rate(1000, Tally(97, 100), 0, types_blind=True) == 0.01


def test_only_an_unusual_run_of_mistakes_brings_more_gold_to_a_worker_known_to_be_weak():
    rates = [gold_rate(1000, Tally(750, 1000), failed, types_blind=True) for failed in (3, 6)]
    assert rates == [0.02, 0.5]
    assert gold_rate(40, Tally(20, 40), 3, types_blind=True) == 0.5


def test_the_interval_is_wilsons():
    assert Tally(81, 263).interval() == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_measurement_overrides_the_models_own_confidence():
    assert model_accuracy(0.99, Tally(20, 200)) < 0.15


def test_a_doubtful_task_is_asked_again_and_then_reviewed():
    steps = [next_step(p, 0.99, answers, 3) for p, answers in [(0.995, 1), (0.9, 2), (0.9, 3)]]
    assert steps == [NextStep.CLOSE, NextStep.ASK_AGAIN, NextStep.REVIEW]


def test_only_a_job_ahead_of_its_target_may_close_a_slightly_doubtful_task():
    assert closing_confidence(0.99, Tally()) == closing_confidence(0.99, Tally(991, 1000)) == 0.99
    assert 0.9 < closing_confidence(0.99, Tally(994, 1000)) < 0.99
    assert closing_confidence(0.99, Tally(1000, 1000)) == pytest.approx(0.9)


def test_the_model_labels_alone_only_after_many_checks():
    assert not may_pass_unseen(Tally(50, 50), 0.99)
    assert may_pass_unseen(Tally(999, 1000), 0.99)


@pytest.mark.parametrize("text", ["", "a", "1", "a b", "Привет", "."])
def test_a_misreading_is_never_empty_or_right(text):
    assert not {misreading(text, random.Random(seed)) for seed in range(100)} & {"", text}

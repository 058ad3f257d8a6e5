import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dropturk.quality.align import merge
from dropturk.quality.tallies import Tally, shared_mistakes
from dropturk.quality.votes import Reading, Vote, weigh

TOTAL, TOTAI = Reading("Total"), Reading("Totai")


def test_one_reliable_worker_outweighs_two_poor_ones():
    assert weigh([Vote(TOTAL, 0.99), Vote(TOTAI, 0.3), Vote(TOTAI, 0.3)]).reading == TOTAL


def test_partly_wrong_answers_give_the_word_nobody_typed():
    votes = [Vote(Reading(text), 0.7) for text in ("Inv0ice:", "lnvoice:", "Invoice;")]
    assert weigh(votes).reading == Reading("Invoice:")


def test_the_model_and_one_person_are_enough_when_they_agree():
    assert weigh([Vote(TOTAL, 0.95)], model=Vote(TOTAL, 0.9)).confidence > 0.99
    assert weigh([Vote(TOTAL, 0.95)], model=Vote(TOTAI, 0.9)).confidence < 0.8


def test_agreement_says_less_among_people_who_share_their_mistakes():
    for people, model in (1, Vote(TOTAL, 0.6)), (2, None):
        seldom, often = (weigh([Vote(TOTAL, 0.9)] * people, model, s) for s in (0.1, 0.6))
        assert 1 - often.confidence > 4 * (1 - seldom.confidence)


@pytest.mark.parametrize("shared", [0.1, 0.3, 0.6])
def test_the_share_of_shared_mistakes_is_learnt_from_checked_answers(shared):
    # The model misreads 5,000 of 20,000 words, and people make a mistake in every tenth answer.
    repeated = round(500 * shared)
    repeats = Tally(13_500, 13_500 + repeated)
    dissents = Tally(4_500, 4_500 + 2_000 - repeated)
    assert shared_mistakes(repeats, dissents) == pytest.approx(shared, abs=0.005)


def test_accepting_a_suggestion_counts_for_less_than_typing_it_blind():
    model, accepted = Vote(TOTAL, 0.7), Vote(TOTAL, 0.97, overlooks=0.3)
    blind = weigh([Vote(TOTAL, 0.97)], model).confidence
    assert weigh([accepted], model).confidence < weigh([accepted] * 2, model).confidence < blind


def test_two_people_agreeing_on_a_flag_overrule_the_model():
    blank = Reading(flag="blank")
    assert weigh([Vote(blank, 0.97)] * 2, model=Vote(Reading("i"), 0.4)).reading == blank


def test_a_lone_answer_is_as_sure_as_its_worker():
    assert weigh([Vote(TOTAL, 0.9)]).confidence == pytest.approx(0.9, abs=0.05)


readings = st.builds(Reading, st.text("ab1 ", max_size=4), st.sampled_from(["", "", "blank"]))
votes = st.builds(Vote, readings, st.floats(0.01, 0.99), st.none() | st.floats(0.01, 0.99))


@settings(derandomize=True, deadline=None)
@given(st.lists(votes, min_size=1, max_size=7), st.none() | votes)
def test_chances_are_probabilities_of_every_reading(people, model):
    verdict = weigh(people, model)
    assert {vote.reading for vote in people} <= verdict.chances.keys()
    assert 0 < verdict.confidence <= sum(verdict.chances.values()) <= 1 + 1e-9


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=12), st.lists(st.text(max_size=12), max_size=3))
def test_merging_keeps_what_most_of_the_weight_typed(text, others):
    answers = [text] * (len(others) + 1) + others
    random.Random(0).shuffle(answers)
    assert "".join(merge(answers, [1.0] * len(answers))) == text

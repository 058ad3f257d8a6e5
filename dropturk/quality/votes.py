"""How likely each reading of one task is, given a few votes.

Every voter is right with their own probability, as in Dawid and Skene (1979), but mistakes are not
independent. A crop has one tempting misreading that draws a share of all mistakes, and where the
model is wrong that misreading is the model's.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import log, prod, sqrt
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from dropturk.quality.align import merge
from dropturk.quality.tallies import USUALLY_SHARED

SAME_SLIP = 0.02  # the chance that two mistakes, neither the tempting one, are the same text
SAME_FLAG = 0.3  # the same for flags, of which there are only a few
ONE_EDIT = 0.01  # the chance that a mistake is one particular text, one edit from the truth
TRUST_IN_SPELLING = 0.85  # the share of tasks where near misses point at the truth


class Reading(NamedTuple):
    """What someone says a crop holds: its text, a flag, or both."""

    text: str = ""
    flag: str = ""


class Vote(NamedTuple):
    reading: Reading
    accuracy: float
    # Set when the model's reading was on screen: how often this person lets a wrong one stand.
    overlooks: float | None = None


class Verdict(NamedTuple):
    reading: Reading
    confidence: float
    chances: dict[Reading, float]  # what is missing from 1 is the chance that nobody is right


Groups = dict[Reading, list[Vote]]


def weigh(
    people: Sequence[Vote], model: Vote | None = None, shared: float = USUALLY_SHARED
) -> Verdict:
    """The most likely reading and its probability. Needs at least one vote.

    `shared` is the share of mistakes that are the tempting misreading.
    """
    groups: Groups = defaultdict(list)
    for vote in people:
        groups[vote.reading].append(vote)
    if model:
        groups.setdefault(model.reading, [])

    chances = _posterior(groups, model, shared, list(groups), lambda _, __: 1.0, nobody=1.0)
    if len(groups) > 2:
        by_spelling = _posterior_by_spelling(groups, model, shared)
        chances = {
            reading: TRUST_IN_SPELLING * p + (1 - TRUST_IN_SPELLING) * chances.get(reading, 0.0)
            for reading, p in by_spelling.items()
        }
    best = max(chances, key=chances.__getitem__)
    return Verdict(best, chances[best], chances)


def _posterior_by_spelling(
    groups: Groups, model: Vote | None, shared: float
) -> dict[Reading, float]:
    """With three readings or more, prefer one the others are near misses of, typed or not."""
    votes = [vote for group in groups.values() for vote in group] + ([model] if model else [])
    typed = [vote for vote in votes if not vote.reading.flag]
    candidates = list(groups)
    if len(typed) > 2:
        weights = [log(1 + 1 / (1 - vote.accuracy)) for vote in typed]
        merged = Reading("".join(merge([vote.reading.text for vote in typed], weights)).strip())
        if merged.text and merged not in groups:
            candidates.append(merged)

    def slip(truth: Reading, answer: Reading) -> float:
        if truth.flag or answer.flag:
            return ONE_EDIT**3
        return ONE_EDIT ** Levenshtein.distance(truth.text, answer.text, score_cutoff=2)

    nearest = max(prod(slip(a, b) for b in groups if b != a) for a in groups)
    return _posterior(groups, model, shared, candidates, slip, nobody=nearest)


def _posterior(
    groups: Groups,
    model: Vote | None,
    shared: float,
    candidates: list[Reading],
    slip: Callable[[Reading, Reading], float],
    nobody: float,
) -> dict[Reading, float]:
    scores = {
        truth: _likelihood(groups, model, shared, truth)
        * prod(slip(truth, answer) for answer in groups if answer != truth)
        for truth in candidates
    }
    total = sum(scores.values()) + nobody * _likelihood(groups, model, shared, None)
    return {reading: score / total for reading, score in scores.items()}


def _likelihood(groups: Groups, model: Vote | None, shared: float, truth: Reading | None) -> float:
    """The chance that voters group as they did, if `truth` is right (None: no voter is)."""
    model_wrong = model is not None and model.reading != truth
    chance = 1.0 if model is None else 1 - model.accuracy if model_wrong else model.accuracy
    tempting = 1.0  # sums over which wrong group, if any, fell for the tempting misreading
    for reading, votes in groups.items():
        if reading == truth:
            for vote in votes:
                chance *= vote.accuracy
                if model_wrong and vote.overlooks is not None:
                    chance *= 1 - vote.overlooks
        elif model and reading == model.reading:
            chance *= _echoes(votes, shared)
        else:
            same = SAME_FLAG if reading.flag else SAME_SLIP
            slips = (1 - shared) ** len(votes) * same ** (len(votes) - 1)
            chance *= slips * prod(1 - vote.accuracy for vote in votes)
            tempting += shared ** len(votes) / slips
    return chance if model_wrong else chance * tempting


def _echoes(votes: list[Vote], shared: float) -> float:
    """The chance that all these people repeat a wrong reading of the model's."""
    chance, overlooked = 1.0, False
    for vote in votes:
        blind = (1 - vote.accuracy) * shared
        if vote.overlooks is None:
            chance *= blind
        else:
            # A mistake that one person overlooked is a subtle one, so the next may well too.
            chance *= max(blind, sqrt(vote.overlooks) if overlooked else vote.overlooks)
            overlooked = True
    return chance

"""Merge several partly wrong sequences into one, by a weighted vote at each position.

This is ROVER (Fiscus, 1997), aligned to the most central answer. It serves for the characters of
a word and for the words of a sentence alike.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from rapidfuzz.distance import Levenshtein

T = TypeVar("T", bound=Hashable)


def heaviest(ballots: Iterable[tuple[T, float]]) -> T:
    """The choice with the most weight behind it; the first of those that tie."""
    totals: dict[T, float] = defaultdict(float)
    for choice, weight in ballots:
        totals[choice] += weight
    return max(totals, key=totals.__getitem__)


def merge(answers: Sequence[Sequence[str]], weights: Sequence[float]) -> list[str]:
    def spread(pivot: Sequence[str]) -> float:
        return sum(
            w * Levenshtein.distance(pivot, a) for a, w in zip(answers, weights, strict=True)
        )

    pivot = min(answers, key=spread)
    # Odd slots are the pivot's items and even slots the gaps around them. Each slot holds the
    # answers that differ from the pivot there.
    dissent: dict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for voter, answer in enumerate(answers):
        for edit in Levenshtein.editops(pivot, answer):
            slot = dissent[2 * edit.src_pos + (edit.tag != "insert")]
            typed = () if edit.tag == "delete" else (answer[edit.dest_pos],)
            slot[voter] = slot.get(voter, ()) + typed

    slots: list[tuple[str, ...]] = [()] * (2 * len(pivot) + 1)
    slots[1::2] = [(item,) for item in pivot]
    for index, others in dissent.items():
        own = slots[index]
        ballots = ((others.get(voter, own), weight) for voter, weight in enumerate(weights))
        slots[index] = heaviest([(own, 0.0), *ballots])
    return [item for slot in slots for item in slot]

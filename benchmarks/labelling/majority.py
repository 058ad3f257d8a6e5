"""The usual recipes, run well: by the same simulated workers, but without the junk typist."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.labelling.words import Sample
from dropturk.demo.simulation import tempting
from dropturk.quality.typists import TEN_TYPISTS


def majorities(samples: Sequence[Sample], seed: int, shared: float) -> dict[str, dict[str, float]]:
    """Three recipes on the same answers. Finding the junk typist is taken to cost nothing.

    The lazy one asks a third person only when the first two disagree. Three different answers go
    to the first of them, or else to a reviewer who is as careful as the best of the workers.
    """
    rng = random.Random(seed)
    typists = [replace(typist, shared=shared) for typist in TEN_TYPISTS if typist.accuracy]
    right = right_with_reviews = thirds = reviews = 0
    for sample in samples:
        lure = tempting(sample.truth, sample.reading)
        typed = [typist.types(sample.truth, lure, rng) for typist in rng.sample(typists, 3)]
        [(text, votes)] = Counter(typed).most_common(1)
        right += text == sample.truth
        thirds += typed[0] != typed[1]
        if votes == 1:
            reviews += 1
            text = typists[0].types(sample.truth, lure, rng)
        right_with_reviews += text == sample.truth

    def figures(right: int, answers: int) -> dict[str, float]:
        return {"accuracy": 100 * right / len(samples), "answers_per_word": answers / len(samples)}

    lazy = 2 * len(samples) + thirds
    return {
        "majority_of_three": figures(right, 3 * len(samples)),
        "lazy_majority": figures(right, lazy),
        "lazy_majority_reviewed": figures(right_with_reviews, lazy + reviews),
    }

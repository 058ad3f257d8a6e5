"""Simulated workers, for benchmarks, tests and the demo's history."""

import random
import string
from dataclasses import dataclass

from dropturk.quality.misreadings import misreading


@dataclass(frozen=True)
class Typist:
    name: str
    accuracy: float  # 0 types junk
    slowness: float = 1.0
    shared: float = 0.3  # the share of their mistakes that are the crop's one tempting misreading

    def types(self, truth: str, tempting: str, rng: random.Random) -> str:
        if not self.accuracy:
            return "".join(rng.choices("asdfghjkl", k=rng.randint(2, 7)))
        if rng.random() < self.accuracy:
            return truth
        return tempting if rng.random() < self.shared else misreading(truth, rng)


TEN_TYPISTS = [
    *(Typist(f"careful-{n}", 0.97, 0.7 + n / 10) for n in range(1, 6)),
    *(Typist(f"hurried-{n}", 0.90, 0.8 + n / 10) for n in range(1, 4)),
    Typist("careless", 0.75),
    Typist("junk", 0.0, 0.4),
]


def made_up_words(count: int, rng: random.Random) -> list[str]:
    def word() -> str:
        letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9)))
        amount = f"{rng.uniform(0, 500):.2f}"
        return rng.choice([letters, letters, letters.title(), f"{letters.upper()}:", amount])

    return [word() for _ in range(count)]

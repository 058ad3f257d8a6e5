"""The first draft of each task, by a vote in which better workers weigh more."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import log

from rapidfuzz.distance import Indel, Levenshtein

from dropturk.quality.align import heaviest, merge

Words = tuple[str, ...]
ROUNDS = 3
_CORE = re.compile(r"\w(?:.*\w)?")


def fold(token: str) -> str:
    """A word without its case and the punctuation around it."""
    core = _CORE.search(token)
    return (core[0] if core else token).casefold().replace("’", "'")


class Task:
    def __init__(self, answers: Sequence[tuple[str, str]]) -> None:
        """`answers` are pairs of worker and text."""
        self.workers = [worker for worker, _ in answers]
        self.tokens = [text.split() for _, text in answers]
        self.answers: list[Words] = [tuple(map(fold, tokens)) for tokens in self.tokens]
        self.weights = [1.0] * len(answers)
        self.draft: Words = ()

    def misses(self) -> list[float]:
        """Each answer's word error rate against the draft."""
        return [Levenshtein.normalized_distance(self.draft, answer) for answer in self.answers]

    def text(self) -> str:
        """The draft, each word with the case and punctuation most of its backers gave it."""
        spellings: list[list[tuple[str, float]]] = [[(word, 0.0)] for word in self.draft]
        for answer, tokens, weight in zip(self.answers, self.tokens, self.weights, strict=True):
            for at, source, size in Indel.editops(self.draft, answer).as_matching_blocks():
                for offset in range(size):
                    spellings[at + offset].append((tokens[source + offset], weight))
        for word, ballots in zip(self.draft, spellings, strict=True):
            if len(ballots) == 1:  # typed by someone, but in another place
                ballots += [(t, 1.0) for tokens in self.tokens for t in tokens if fold(t) == word]
        return " ".join(map(heaviest, spellings))


def draft_by_vote(tasks: Sequence[Task]) -> None:
    """Vote on each word, and re-estimate every worker's error rate from the result, in turns."""
    for _ in range(ROUNDS):
        record: dict[str, list[float]] = defaultdict(list)
        for task in tasks:
            task.draft = tuple(merge(task.answers, task.weights))
            for worker, miss in zip(task.workers, task.misses(), strict=True):
                record[worker].append(miss)
        usual = sum(map(sum, record.values())) / sum(map(len, record.values()))
        rates = {w: (sum(misses) + 2 * usual) / (len(misses) + 2) for w, misses in record.items()}
        for task in tasks:
            task.weights = [(-log(min(max(rates[w], 0.01), 0.95))) ** 1.5 for w in task.workers]

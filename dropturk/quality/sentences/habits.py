"""What the rest of the table says about a task's words and workers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import log, log1p

import numpy as np
from rapidfuzz.distance import Levenshtein

from dropturk.quality.sentences.drafts import Task, Words


class Usage:
    """In how many tasks each word and each pair of words was drafted, and was typed at all."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.own = {
            task: (set(_grams(task.draft)), set().union(*map(_grams, set(task.answers))))
            for task in tasks
        }
        self.drafted = Counter(gram for drafted, _ in self.own.values() for gram in drafted)
        self.typed = Counter(gram for _, typed in self.own.values() for gram in typed)
        # How far the table's workers disagree, which tells easy material from hard.
        self.discord = float(np.mean([np.median(task.misses()) for task in tasks]))

    def measure(self, task: Task, before: str, words: Words, after: str) -> list[float]:
        """How usual the words are between these neighbours, leaving the task's own out."""
        own_drafted, own_typed = self.own[task]

        def drafted(*gram: str) -> int:
            return self.drafted.get(gram, 0) - (gram in own_drafted)

        def typed(*gram: str) -> int:
            return self.typed.get(gram, 0) - (gram in own_typed)

        def follows(first: str, second: str) -> float:
            anywhere = 2 * (drafted(second) + 0.3) / len(self.own)
            seen = drafted(first, second) + 0.2 * typed(first, second)
            return log((seen + anywhere) / (drafted(first) + 30))

        pairs = list(pairwise((before, *words, after)))
        return [
            len(words),
            log1p(sum(map(len, words))),
            sum(follows(*pair) for pair in pairs),
            log1p(min(map(drafted, words), default=0)),
            sum(not typed(word) for word in words),
            sum(not drafted(*pair) for pair in pairs),
            sum(log1p(typed(*pair)) for pair in pairs) / len(pairs),
            sum(not word.isalpha() for word in words),
        ]


def _grams(words: Words) -> list[Words]:
    return [("",), *zip(words), *pairwise(("", *words, ""))]


def answer_traits(tasks: Sequence[Task], usage: Usage) -> dict[Task, np.ndarray]:
    """A row for each answer: how it was typed, and how its worker types across the table."""
    own = {task: _marks(task, usage) for task in tasks}
    record = defaultdict(list)
    for task, marks in own.items():
        for worker, row in zip(task.workers, marks - marks.mean(axis=0), strict=True):
            record[worker].append(row)
    habits = {
        worker: np.append(np.sum(rows, axis=0) / (len(rows) + 3), log(len(rows)))
        for worker, rows in record.items()
    }
    return {
        task: np.column_stack(
            [
                task.weights,
                marks,
                marks[:, 0] - marks[:, 0].mean(),
                [habits[worker] for worker in task.workers],
                [log(task.answers.count(answer)) for answer in task.answers],
            ]
        )
        for task, marks in own.items()
    }


def _marks(task: Task, usage: Usage) -> np.ndarray:
    draft, drafted, letters = task.draft, set(task.draft), "".join(task.draft)
    backers = Counter(word for answer in task.answers for word in set(answer))
    size = len(draft) + 3
    rows = []
    for answer, tokens in zip(task.answers, task.tokens, strict=True):
        extra, lacking = set(answer) - drafted, drafted - set(answer)
        rows.append(
            [
                Levenshtein.distance(draft, answer) / size,
                Levenshtein.normalized_distance(letters, "".join(answer)),
                max(0, len(draft) - len(answer)) / size,
                sum(backers[word] == 1 for word in extra) / size,
                sum(backers[word] > 1 for word in extra) / size,
                sum(backers[word] == usage.typed[word,] == 1 for word in extra) / size,
                sum(backers[word] >= len(task.answers) - 1 for word in lacking) / size,
                sum(usage.drafted[word,] < 3 for word in lacking) / size,
                any(token[0].isupper() for token in tokens[:1]),
                any(token[0].isupper() for token in tokens[1:]),
                any(not token[-1].isalnum() for token in tokens[:-1]),
                any(not token[-1].isalnum() for token in tokens[-1:]),
            ]
        )
    return np.sqrt(np.clip(rows, 0, 1))

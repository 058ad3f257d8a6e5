"""The changes that a task's answers propose to its draft, and the measures they are judged by."""

from collections.abc import Iterator, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cdist

from dropturk.quality.sentences.drafts import Task, Words
from dropturk.quality.sentences.habits import Usage

LONGEST = 6  # words; a longer difference is a different text, and is left to the vote


class Change(NamedTuple):
    start: int
    end: int
    words: Words

    def applied_to(self, draft: Words) -> Words:
        return draft[: self.start] + self.words + draft[self.end :]


class Proposals(NamedTuple):
    changes: list[Change]
    measures: np.ndarray  # (changes, measures)
    stances: np.ndarray  # (changes, answers, stances): where each answer stands on each change


def propose(task: Task, usage: Usage) -> Proposals | None:
    draft = task.draft
    wanted = [list(_differences(draft, answer)) for answer in task.answers]
    changes = sorted(
        {c for own in wanted for c in own if max(len(c.words), c.end - c.start) <= LONGEST}
    )
    if not changes:
        return None

    versions = [draft, *(change.applied_to(draft) for change in changes)]
    by_word = _distances(versions, task.answers)
    by_letter = _distances(list(map("".join, versions)), list(map("".join, task.answers)))
    stances = np.dstack(
        [
            [[_stance(change, own) for own in wanted] for change in changes],
            (by_word[0] - by_word[1:]).clip(-2, 2),
            np.tanh((by_letter[0] - by_letter[1:]) / 3),
        ]
    )

    padded = ("", *draft, "")
    of_task = [log(len(task.answers)), log1p(len(draft)), float(np.mean(task.misses()))]
    measures = []
    for start, end, words in changes:
        old, new = "".join(draft[start:end]), "".join(words)
        measures.append(
            [
                *usage.measure(task, padded[start], draft[start:end], padded[end + 1]),
                *usage.measure(task, padded[start], words, padded[end + 1]),
                *of_task,
                Levenshtein.normalized_distance(old, new),
                start == 0 or end == len(draft),
                not old,
                not new,
                old == new,
                new.startswith(old),
                old.startswith(new),
                any(word in draft for word in words),
            ]
        )
    return Proposals(changes, np.array(measures), stances)


def _differences(draft: Words, answer: Words) -> Iterator[Change]:
    """Each run of words in which the answer differs: whole, and its first and last word alone."""
    at = source = 0
    for next_at, next_source, size in Indel.editops(draft, answer).as_matching_blocks():
        if (at, source) != (next_at, next_source):
            words = answer[source:next_source]
            yield Change(at, next_at, words)
            if min(next_at - at, len(words)) > 1:
                yield Change(at, at + 1, words[:1])
                yield Change(next_at - 1, next_at, words[-1:])
        at, source = next_at + size, next_source + size


def _stance(change: Change, own: list[Change]) -> tuple[bool, bool, bool]:
    """Whether an answer backs the change, keeps the draft there, and also differs nearby."""
    start, end, _ = change
    near = [c for c in own if c.start <= end + 2 and start - 2 <= c.end]
    backs = change in near
    keeps = not any(c.start == start or (c.start < end and start < c.end) for c in near)
    return backs, keeps, len(near) > backs


def _distances(rows: Sequence[Sequence[str]], columns: Sequence[Sequence[str]]) -> np.ndarray:
    return cdist(rows, columns, scorer=Levenshtein.distance, dtype=np.int32)

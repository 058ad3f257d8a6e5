"""The fitted network that picks among proposed changes and says how sure the result is."""

import json
from dataclasses import dataclass, fields
from importlib.resources import files
from math import log, log1p
from typing import Self

import numpy as np

from dropturk.quality.sentences.changes import Change, Proposals, propose
from dropturk.quality.sentences.drafts import Task
from dropturk.quality.sentences.habits import Usage

WEIGHTS = files(__package__) / "editor.json"
REVISIONS = 2


@dataclass(frozen=True)
class Editor:
    """The last row of each matrix is its bias."""

    bounds: np.ndarray  # (2, measures): the range the measures had when it was fitted
    trust: np.ndarray  # an answer's traits -> several weights for it
    hidden: np.ndarray  # measures and weighted stances -> hidden units
    output: np.ndarray  # hidden units -> the log odds that a change helps
    calibration: np.ndarray  # doubts -> the log odds that every word is right

    @classmethod
    def bundled(cls) -> Self:
        return cls(**{k: np.array(v) for k, v in json.loads(WEIGHTS.read_text("utf-8")).items()})

    def to_json(self) -> str:
        arrays = {f.name: getattr(self, f.name).astype(float).round(4) for f in fields(self)}
        return json.dumps({k: v.tolist() for k, v in arrays.items()}, separators=(",", ":")) + "\n"

    def odds(self, proposals: Proposals, traits: np.ndarray) -> np.ndarray:
        trust = np.logaddexp(0, _affine(traits, self.trust))
        support = proposals.stances.transpose(0, 2, 1) @ (trust / trust.sum(axis=0))
        inputs = np.hstack(
            [proposals.measures.clip(*self.bounds), support.reshape(len(support), -1)]
        )
        return _affine(_affine(inputs, self.hidden).clip(min=0), self.output)

    def revise(self, task: Task, usage: Usage, traits: np.ndarray) -> np.ndarray:
        """Make the changes expected to help. Returns the doubts left about the result."""
        odds = np.empty(0)
        for _ in range(REVISIONS):
            if not (proposals := propose(task, usage)):
                break
            odds = self.odds(proposals, traits)
            draft = task.draft
            for change in sorted(_compatible(proposals.changes, odds), reverse=True):
                draft = change.applied_to(draft)
            if draft in ((), task.draft):
                break
            task.draft = draft
        return _doubts(task, usage, odds)

    def confidence(self, doubts: np.ndarray) -> float:
        return float(1 / (1 + np.exp(-_affine(doubts, self.calibration))))


def _affine(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return rows @ matrix[:-1] + matrix[-1]


def _compatible(changes: list[Change], odds: np.ndarray) -> list[Change]:
    """The changes more likely to help than to harm, best first, leaving out those that touch."""
    chosen: list[Change] = []
    for index in np.argsort(-odds)[: np.count_nonzero(odds > 0)]:
        change = changes[index]
        if all(change.end < other.start or other.end < change.start for other in chosen):
            chosen.append(change)
    return chosen


def _doubts(task: Task, usage: Usage, odds: np.ndarray) -> np.ndarray:
    misses, weights = np.array(task.misses()), np.array(task.weights)
    exact = weights[misses == 0].sum()
    return np.array(
        [
            log1p(len(task.draft)),
            log(len(weights)),
            log1p(exact),
            exact / weights.sum(),
            weights.mean(),
            log(usage.discord + 0.01),
            log1p(misses @ weights / weights.sum() * len(task.draft)),
            odds.max(initial=-7),
            log1p(np.exp(odds.clip(max=0)).sum()),
        ]
    )

"""From the network's probabilities for each token to whole values, each with a confidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ocr_bridge.fields.alignment import comparable
from ocr_bridge.fields.parsing import parse
from ocr_bridge.fields.rules.evidence import log_odds
from ocr_bridge.fields.schema import Schema
from ocr_bridge.fields.tokens import Token, text_of

# The weights of `Span.evidence` that a fit starts from and is held towards.
UNFITTED = (-2.5, 0.6, 0.0, 0.3, 0.0, 0.3, 0.0, -1.5)


@dataclass(frozen=True, slots=True)
class Span:
    """Tokens of one row that make a value of the field at this place in the schema.

    A logistic regression over `evidence` gives the value's confidence.
    """

    field: int
    tokens: range
    text: str
    evidence: list[float]


def spans_of(tokens: Sequence[Token], chances: NDArray[np.float32], schema: Schema) -> list[Span]:
    """`chances` is (tokens, fields + 2), as `train.field_network.Ensemble` gives it."""
    same_row = np.diff([token.row for token in tokens], prepend=-1) == 0
    tags, joins = chances[:, :-1].clip(1e-6), np.append(chances[:, -1] * same_row, 0)
    spans = []
    for tag, run in _best_path(np.log(tags), joins[:-1]):
        part = tokens[run.start : run.stop]
        if not comparable(text := text_of(part)):
            continue
        read_well = np.prod([token.confidence for token in part if not token.glued])
        evidence = [
            1.0,
            log_odds(tags[run, tag].mean()),
            log_odds(tags[run, tag].min()),
            log_odds((1 - joins[run.start]) * (1 - joins[run.stop])),
            log_odds(joins[run[1:]].prod()),
            log_odds(read_well * (part[0].confidence if part[0].glued else 1)),
            np.log(len(text) / 6),
            parse(schema.fields[tag - 1].type, text) is None,
            *(place == tag - 1 for place in range(len(schema.fields))),
        ]
        spans.append(Span(tag - 1, run, text, [float(item) for item in evidence]))
    return spans


def confidence_of(span: Span, weights: Sequence[float]) -> float:
    return float(1 + np.tanh(np.dot(span.evidence, weights) / 2)) / 2


def _best_path(tags: NDArray[np.float32], joins: NDArray[np.float64]) -> list[tuple[int, range]]:
    """The Viterbi path, on which tokens that are joined share a tag. Tag 0 is "no field"."""
    join_costs, cut_costs = np.log(joins.clip(1e-30)), np.log((1 - joins).clip(1e-4))
    scores, steps = tags[0].copy(), []
    for index in range(1, len(tags)):
        best = int(scores.argmax())
        after_cut, carried_on = scores[best] + cut_costs[index], scores + join_costs[index]
        carried_on[0] = scores[0]
        steps.append((best, carried_on > after_cut))
        scores = np.maximum(carried_on, after_cut) + tags[index]
    runs, tag, end = [], int(scores.argmax()), len(tags)
    for index, (best, carries_on) in reversed(list(enumerate(steps, 1))):
        if not carries_on[tag]:
            runs.append((tag, range(index, end)))
            tag, end = best, index
    return [(tag, run) for tag, run in [(tag, range(end)), *reversed(runs)] if tag]

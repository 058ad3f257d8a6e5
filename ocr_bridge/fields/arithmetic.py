"""How the figures on a page relate: which is largest, which repeat, and which add up."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ocr_bridge.fields.neighbours import Layout
from ocr_bridge.fields.tokens import Token

MAX_DIGITS = 12
MAX_TERMS = 60


def arithmetic_features(
    tokens: Sequence[Token], is_decimal: NDArray[np.bool_], layout: Layout
) -> NDArray[np.float64]:
    """A row for each feature and a column for each token. It is 0 for all but decimal figures."""
    features = np.zeros((12, len(tokens)))
    figures = {i: _hundredths(token.text) for i, token in enumerate(tokens) if is_decimal[i]}
    if not figures:
        return features
    ranks = {size: rank for rank, size in enumerate(sorted(set(figures.values()), reverse=True))}
    largest, later, earlier = max(*ranks, 1), Counter(figures.values()), Counter[int]()
    for position, (index, size) in enumerate(figures.items()):
        later[size] -= 1
        features[:8, index] = (
            size == 0,
            size / largest,
            1 / (1 + ranks[size]),
            min(earlier[size], 2),
            min(later[size], 2),
            (position + 1) / len(figures),
            size % 100 == 0,
            size >= max(earlier, default=0),
        )
        earlier[size] += 1
    # Sums run down a column, and the last figure of each row is the column that is added up.
    column = list({layout.row[index]: index for index, size in figures.items() if size}.values())
    for position, index in enumerate(column):
        if terms := _terms(figures[index], [figures[i] for i in column[:position][-MAX_TERMS:]]):
            added = column[position - terms : position]
            from_the_top = terms == position
            features[8 + from_the_top, index] = 1
            features[10 + from_the_top, added] = 1
    return features


def _hundredths(text: str) -> int:
    return int("".join(filter(str.isdecimal, text))[:MAX_DIGITS])


def _terms(total: int, before: list[int]) -> int:
    """How many of the figures just before add up to the total, if two or more do."""
    running = 0
    for count, size in enumerate(reversed(before), 1):
        running += size
        if running >= total:
            return count if running == total and count > 1 else 0
    return 0

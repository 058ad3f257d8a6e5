"""What the network is told about each token. Nothing here knows any kind of document.

A model is tied to these features: changing any of them needs a new `extractor.FORMAT`.
"""

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ocr_bridge.fields.arithmetic import arithmetic_features
from ocr_bridge.fields.neighbours import Layout
from ocr_bridge.fields.rows import plain
from ocr_bridge.fields.rules.dates import date_spans
from ocr_bridge.fields.tokens import Token
from ocr_bridge.languages import CURRENCY_SIGNS

SPELLING_FEATURES = 16
DECIMAL = re.compile(r"\d[.,]\d\d(?!\d|[.,/-]\d)")
SHAPES = [
    DECIMAL,
    re.compile(r"^\d{1,2}$"),
    re.compile(r"^\d{1,3}[^\W\d]$|^[^\W\d]\d{1,3}$"),
    re.compile(r"^\d{5}(-\d+)?\W?$"),
    re.compile(r"\d{6}"),
    re.compile(r"\d:\d\d"),
    re.compile(r"\d{3}[-.)]\d{3}"),
    re.compile(f"[{CURRENCY_SIGNS}]"),
    re.compile(r"%"),
    re.compile(r"[:#]$"),
    re.compile(r",$"),
    re.compile(r"^-|-$"),
    re.compile(r"@|WWW|\.COM|HTTP", re.IGNORECASE),
]
# How many of the first measures follow from a token's own text alone.
MAKE_UP_FEATURES = 5 + len(SHAPES)


@dataclass(frozen=True)
class Features:
    """For N tokens.

    spellings  (N, SPELLING_FEATURES) hashes of the token's text, shape and trigrams, or 0
    measures   (N, M) its place, size, make-up and arithmetic
    contexts   (N, K, 2) where each of K runs of other tokens starts and ends
    """

    spellings: NDArray[np.int64]
    measures: NDArray[np.float32]
    contexts: NDArray[np.int64]


def features_of(tokens: Sequence[Token]) -> Features:
    spellings, make_up = zip(*(_describe(token.text) for token in tokens), strict=True)
    is_decimal = np.array([bool(DECIMAL.search(token.text)) for token in tokens])
    layout = Layout(tokens, is_decimal)
    measures = np.column_stack(
        [
            make_up,
            [(token.confidence, token.glued) for token in tokens],
            _in_dates(tokens, layout),
            *layout.measures(),
            *arithmetic_features(tokens, is_decimal, layout),
        ]
    )
    return Features(np.array(spellings), measures.astype(np.float32), layout.contexts())


@lru_cache(maxsize=20_000)
def _describe(text: str) -> tuple[list[int], list[float]]:
    masked = re.sub(r"\d", "0", plain(text))
    bare = masked.strip(".,:;*-") or masked
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    shape = re.sub(r"(.)\1+", r"\1\1", re.sub(r"\d", "0", shape))
    edged = f"<{bare}>"
    trigrams = dict.fromkeys(edged[start : start + 3] for start in range(len(edged) - 2))
    names = [f"word {bare if len(text) > 1 else plain(text)}", f"shape {shape}", *trigrams]
    hashes = [zlib.crc32(name.encode(errors="replace")) for name in names[:SPELLING_FEATURES]]
    kinds = (str.isdigit, str.isupper, str.islower, str.isalnum)
    return hashes + [0] * (SPELLING_FEATURES - len(hashes)), [
        math.log1p(len(text)),
        *(sum(map(kind, text)) / max(1, len(text)) for kind in kinds),
        *(bool(pattern.search(text)) for pattern in SHAPES),
    ]


def _in_dates(tokens: Sequence[Token], layout: Layout) -> NDArray[np.bool_]:
    """Which tokens are part of a date. One such as "3 March 2026" has several."""
    inside = np.zeros(len(tokens), bool)
    for start, end in layout.row_spans:
        texts = [token.text for token in tokens[start:end]]
        for first, last in date_spans(" ".join(texts)):
            ends = np.cumsum([len(text) + 1 for text in texts]) - 1
            inside[start:end] |= (ends > first) & (ends - [len(text) for text in texts] < last)
    return inside

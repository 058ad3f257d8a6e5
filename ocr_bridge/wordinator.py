"""Turns what the recogniser saw on a line into words with boxes.

Confident words are kept and noise is dropped. In between, the other readings that the network finds
plausible, merges and splits among them, are weighed against a lexicon.
"""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import Token, alternatives, tokens_along

CONFIDENT = 0.97
# The lexicon's say against the network's, and what it charges, in nats.
WEIGHT = 0.5
UNLISTED_WORD, UNLISTED_LETTER, ODD_CASE, SIGN = 8.0, 1.5, 5.0, 2.0
# What `is_noise` asks of a line with no letter, with one or two, and with more.
LEAST_EVIDENCE = (1.05, 0.96, 0.8)
PALE = 0.4
PAD = 0.1  # text heights, at each end of a word's box

_LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_PLAIN_WORD = re.compile(r"[^\d\u0250-\u2000\u2700-\U0010ffff]*")  # no digit, no other script


class Wordinator:
    def __init__(self, alphabet: Alphabet, lexicon: Sequence[str]) -> None:
        """`lexicon` is in lower case, commonest first."""
        self.alphabet = alphabet
        self._ranks = dict(zip(lexicon, range(len(lexicon)), strict=True))

    def tokens(self, chances: np.ndarray) -> list[Token]:
        path = chances.argmax(1)
        tokens, changed = tokens_along(path, chances, self.alphabet), False
        for start, end in self._doubtful_spans(tokens, chances):
            readings = [
                (math.log(chance + 1e-30) - WEIGHT * self._cost(text), frames)
                for classes, (chance, frames) in alternatives(chances[start:end]).items()
                if _PLAIN_WORD.fullmatch(text := self.alphabet.decode(classes)) and text.strip()
            ]
            if readings:
                path[start:end], changed = max(readings)[1], True
        return tokens_along(path, chances, self.alphabet) if changed else tokens

    def _doubtful_spans(
        self, tokens: list[Token], chances: np.ndarray
    ) -> Iterator[tuple[int, int]]:
        """Frames of each doubtful word, or of several where the space between is in doubt too."""
        groups: list[list[Token]] = []
        for token in tokens:
            if token.chance < CONFIDENT and _may_be_a_word(token):
                touching = groups and groups[-1][-1].end > token.start
                if touching and chances[token.start].max() < 0.9:
                    groups[-1].append(token)
                else:
                    groups.append([token])
        for group in groups:
            if sum(map(_letters, group)) > 1:
                first, last = group[0], group[-1]
                yield first.start + (first is not tokens[0]), last.end - (last is not tokens[-1])

    def _cost(self, text: str) -> float:
        """How surprising the text is, by Zipf's law for the words that are listed."""
        cost = SIGN * sum(not c.isalpha() and c not in " .,:-" for c in text)
        for word in _LETTERS.findall(text):
            rank = self._ranks.get(word.lower().removesuffix("'s"))
            unlisted = UNLISTED_WORD + UNLISTED_LETTER * len(word)
            cost += unlisted if rank is None else min(math.log(rank + 100), unlisted)
            cost += ODD_CASE * (not (word.isupper() or word[1:].islower() or len(word) == 1))
        return cost


def is_noise(tokens: Sequence[Token], line: Line) -> bool:
    """Dirt reads as a sign or a letter or two, so the less a line says, the surer it must be.

    A long line is kept however badly it reads: it may be writing that people should label.
    """
    letters = sum(map(_letters, tokens))
    chance = sum(token.chance for token in tokens) / len(tokens)
    return line.sureness + 0.25 * chance < LEAST_EVIDENCE[min((letters + 1) // 2, 2)]


def shows_through(tokens: Sequence[Token], contrast: float) -> bool:
    """The back of a page is pale, and its mirrored letters are in no alphabet.

    `contrast` is the line's, as a share of that of the page's strong print.
    """
    text = "".join(token.text for token in tokens)
    return contrast < PALE and 3 * text.count(UNKNOWN) > len(text)


def _letters(token: Token) -> int:
    return sum(c.isalnum() or c == UNKNOWN for c in token.text)


def _may_be_a_word(token: Token) -> bool:
    """Amounts, codes and other scripts are in no lexicon, and are left as they were read."""
    stray = token.text.count(UNKNOWN)
    return 2 * stray < _letters(token) and bool(
        _PLAIN_WORD.fullmatch(token.text.replace(UNKNOWN, ""))
    )


def extents(
    tokens: Sequence[Token], line: Line, start: float, step: float
) -> list[tuple[float, float]]:
    """Where each word begins and ends along its line. Frame 0 begins at `start`, `step` wide.

    The recogniser says between which letters a word ends; the detector's gap there says just where.
    """
    height = line.height
    firsts = [start + (token.first + 0.5) * step for token in tokens]
    lasts = [start + (token.last + 0.5) * step for token in tokens]
    lefts, rights = [max(0.0, firsts[0] - 0.8 * height)], []
    for last, first in zip(lasts, firsts[1:], strict=False):
        gaps = [gap for gap in line.gaps if gap[1] > last and gap[0] < first]
        if gaps:
            right, left = max(gaps, key=lambda gap: min(gap[1], first) - max(gap[0], last))
        else:
            reach = min(0.35 * height, 0.4 * (first - last))
            right, left = last + reach, first - reach
        rights.append(right)
        lefts.append(left)
    rights.append(min(line.length, lasts[-1] + 0.9 * height))
    pad = PAD * height
    return [
        (min(left, first) - pad, max(right, last) + pad)
        for left, right, first, last in zip(lefts, rights, firsts, lasts, strict=True)
    ]

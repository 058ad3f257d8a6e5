"""Rejoins the words that a hyphen broke at the end of a line."""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ocr_bridge.page import Word

# Old print and typescripts also break words with a double hyphen or a negation sign.
BROKEN = re.compile(r"(.*[^\W\d_]{2})[-\u00ad\u2010\u2e17¬]")
PUNCTUATION = ".,;:!?\"'()[]«»"
# In "pre- and post-war" the hyphen stands for a part that comes later.
CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw.", "sowie", "og", "och", "eller", "и"})
ALWAYS_HYPHENATED = frozenset({"self", "well", "half"})


class WholeWord(NamedTuple):
    """A word's text, and the positions of its parts among the words that were given."""

    text: str
    positions: tuple[int, ...]


def whole_words(words: Sequence[Word]) -> list[WholeWord]:
    """The words, given in reading order, with each broken one made whole."""
    spellings = {word.text.strip(PUNCTUATION).casefold() for word in words}
    whole: list[WholeWord] = []
    for position, word in enumerate(words):
        broken = BROKEN.fullmatch(whole[-1].text) if whole else None
        if broken and _continues(words[position - 1], word):
            hyphen = "-" if _is_compound(broken[1], word.text, spellings) else ""
            whole[-1] = WholeWord(broken[1] + hyphen + word.text, (*whole[-1].positions, position))
        else:
            whole.append(WholeWord(word.text, (position,)))
    return whole


def text_lines(words: Sequence[Word]) -> list[str]:
    """The text of each line. A broken word stands whole on the line where it began."""
    lines = groupby(whole_words(words), key=lambda whole: words[whole.positions[0]].line)
    return [" ".join(whole.text for whole in line) for _, line in lines]


def _continues(first: Word, second: Word) -> bool:
    """Whether `second` begins the next line of the same text, or the next column of it."""
    if first.line == second.line or not second.text[:1].isalpha() or second.text in CONJUNCTIONS:
        return False
    height = math.dist(first.quad[0], first.quad[3])
    right, down = (second.quad[0][axis] - first.quad[0][axis] for axis in (0, 1))
    is_next_line = down > 0 and down < 3.5 * height and right < height
    # A capital after a hyphen is more often a new entry in a form than the rest of a word.
    return (is_next_line and (second.text[0].islower() or right < -8 * height)) or (
        down < 0 < right and second.text[0].islower()
    )


def _is_compound(start: str, rest: str, spellings: set[str]) -> bool:
    """Whether the word has its hyphen even when it is not broken, as "Anglo-Saxon" has."""
    first, second = (part.strip(PUNCTUATION).casefold() for part in (start, rest))
    if first + second in spellings:
        return False
    return (
        f"{first}-{second}" in spellings
        or first in ALWAYS_HYPHENATED
        or "-" in first + second.rstrip("-")
        or (rest[0].isupper() and not (start.isupper() and rest.isupper()))
    )

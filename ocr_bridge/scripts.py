"""Which writing system a text is in, and which way it runs."""

import re
import unicodedata
from collections import Counter
from functools import cache

# The ISO 15924 codes for what all scripts share: digits and punctuation, and combining marks.
_SHARED = ("Zyyy", "Zinh", "Zzzz")


@cache
def script_of_character(character: str) -> str:
    if character.isascii():
        return "Latn" if character.isalpha() else ""
    from fontTools.unicodedata import script  # slow to import, and most pages never need it

    return "" if script(character) in _SHARED else script(character)


def script_of(text: str) -> str:
    """The ISO 15924 code of most of its letters, such as "Cyrl". Empty if it has none."""
    counts = Counter(filter(None, map(script_of_character, text)))
    return counts.most_common(1)[0][0] if counts else ""


def flip_right_to_left(text: str) -> str:
    """From the order of typing to the order on paper from left to right, or back again.

    Only a line with Arabic, Hebrew or the like changes. It runs the way that most of its letters
    do, and a stretch of the other kind, such as a number, keeps its own order.
    """
    if text.isascii():
        return text
    kinds = "".join(map(_direction, text))
    if kinds.count("R") > kinds.count("L"):
        runs = list(re.finditer(r"[LN](?:[LN.]*[LN]|(?<=L) +L)*|.", kinds))
        return "".join(text[slice(*run.span())] for run in reversed(runs))
    for run in re.finditer(r"R[R .]*R", kinds):
        text = text[: run.start()] + text[slice(*run.span())][::-1] + text[run.end() :]
    return text


def _direction(character: str) -> str:
    """Right to left, left to right, a digit, what may stand within a number, or anything else."""
    kinds = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "CS": ".", "ES": "."}
    return kinds.get(unicodedata.bidirectional(character), " ")

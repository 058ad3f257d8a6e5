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

    Only a line with Arabic, Hebrew or the like changes. Numbers and Latin words within it keep
    their own order.
    """
    if text.isascii():
        return text
    directions = "".join(map(_direction, text))
    if "R" not in directions:
        return text
    return "".join(text[slice(*run.span())] for run in [*_RUNS.finditer(directions)][::-1])


_RUNS = re.compile(r"L(?:[L ]*L)?|.")


def _direction(character: str) -> str:
    kind = unicodedata.bidirectional(character)
    return "R" if kind in ("R", "AL") else "L" if kind in ("L", "EN", "AN") else " "

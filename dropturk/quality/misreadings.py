"""Plausible wrong readings of a text, for planted suggestions and simulated workers."""

import random
import string

LOOK_ALIKES = ["o0", "Oo0DQ", "l1Iit", "ec", "ao", "nmrh", "uvy", "S5s", "B8R", "Z2", "gq9", ".,:"]


def misreading(text: str, rng: random.Random) -> str:
    """The text with one character confused with a similar one, dropped or doubled."""
    at = rng.choice([i for i, char in enumerate(text) if not char.isspace()] or [0])
    char = text[at : at + 1]
    similar = next((group for group in LOOK_ALIKES if char in group), None)
    pool = similar or (string.digits if char.isdigit() else string.ascii_lowercase)
    options = [rng.choice(pool.replace(char, "") if char else pool)] * 4 + [char * 2, ""]
    wrong = " ".join((text[:at] + rng.choice(options) + text[at + 1 :]).split())
    return wrong if wrong not in ("", text) else text + "l"

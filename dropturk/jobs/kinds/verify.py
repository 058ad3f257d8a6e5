"""A sheet of crops with the model's readings, where only the wrong ones are fixed."""

import random
import string

from dropturk.jobs.kinds.transcribe import Transcribe
from dropturk.jobs.models import Template

ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
# Pairs that a careful reader could not tell apart on a poor scan, so they make no fair test.
LOOK_ALIKES = (
    "0689",
    "38",
    "17",
    "56",
    "aceos",
    "fijlrt",
    "bhk",
    "gpqy",
    "mnuvw",
    "CDGOQU",
    "BEFPR",
)

chance = random.SystemRandom()


class Verify(Transcribe):
    label = "Verify sheet"
    summary = "Look over a screen of the model's readings and fix only the wrong ones."
    screen = 12
    hand = 36
    settings = ("allowed_characters", "pattern", "palette")

    def suggests(self, template: Template) -> bool:
        return True


def spoil(reading: str, allowed: str = "") -> str:
    """Swap one character for a plainly different one of its sort, if there is any to swap."""
    swaps = [
        (at, other)
        for at, letter in enumerate(reading)
        for alphabet in ALPHABETS
        if letter in alphabet
        for other in alphabet
        if other != letter
        and other in (allowed or alphabet)
        and not any(letter in alike and other in alike for alike in LOOK_ALIKES)
    ]
    if not swaps:
        return reading
    at, other = chance.choice(swaps)
    return reading[:at] + other + reading[at + 1 :]

"""A sheet of crops with the model's readings, where only the wrong ones are fixed."""

import random
import string
from collections.abc import Sequence

from dropturk.jobs.kinds.transcribe import Transcribe, crop_of
from dropturk.jobs.models import Job, Lease, Template

PLANTED_SHARE = 0.1
# Spoiling a doubtful reading might make it right, and blame the person who then accepts it.
SURE_ENOUGH_TO_SPOIL = 0.8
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
    settings = ("allowed_characters", "pattern")

    def suggests(self, template: Template) -> bool:
        return True

    def suggest(self, job: Job, leases: Sequence[Lease]) -> None:
        super().suggest(job, leases)
        for lease in leases:
            if (
                crop_of(lease).confidence >= SURE_ENOUGH_TO_SPOIL
                and chance.random() < PLANTED_SHARE
            ):
                wrong = spoil(lease.suggestion, job.template.allowed_characters)
                lease.suggestion, lease.is_planted = wrong, wrong != lease.suggestion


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

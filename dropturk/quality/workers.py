"""How often to test a worker, and when their recent answers are cause for a pause."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from dropturk.quality.tallies import Tally

WINDOW = 30  # the detectors look at this many of a worker's latest answers
NET_WRONG = 9  # wrong answers in a row that are cause for a pause; right ones between offset them
PLANTED_MISSED = 5
FLAGGED_OR_RUSHED = 24
GOOD_WORKER = 0.85  # the accuracy from which failing a gold question says something of the gold


class Concern(StrEnum):
    JUNK = "junk"
    FLAGGING = "flagging"
    RUBBER_STAMPING = "rubber_stamping"
    SPEED = "speed"


class Observation(NamedTuple):
    """One answer, as the detectors see it."""

    credit: float | None = None  # the chance that it is right; None until something checks it
    gave_up: bool = False  # it is a flag in place of a text
    planted: bool | None = None  # whether a planted wrong suggestion was let stand
    rushed: bool = False


def is_rushed(milliseconds: int, typed: int) -> bool:
    """Faster than anyone can look at a crop and type that many characters (400 words a minute)."""
    return 0 < milliseconds < 120 + 30 * typed  # 0 stands for a time that is not known


def is_unlike(text: str, reading: str, confidence: float) -> bool:
    """Whether a text has next to nothing in common with what the model is fairly sure it read."""
    return bool(text) and confidence >= 0.7 and Indel.normalized_similarity(text, reading) < 0.35


def concern(latest: Sequence[Observation], peers: float = 0.9) -> Concern | None:
    """Why to pause a worker, if at all. `latest` is newest first; `peers` is others' accuracy."""
    latest = latest[:WINDOW]
    planted = [answer.planted for answer in latest if answer.planted is not None]
    if sum(planted[: PLANTED_MISSED + 1]) >= PLANTED_MISSED:
        return Concern.RUBBER_STAMPING
    if sum(answer.rushed for answer in latest) >= FLAGGED_OR_RUSHED:
        return Concern.SPEED
    if sum(a.gave_up and (a.credit or 0) < 0.5 for a in latest) >= FLAGGED_OR_RUSHED:
        return Concern.FLAGGING

    # A one-sided CUSUM (Page, 1954) against a level well under the peers', so that hard material,
    # where everyone errs, pauses nobody.
    checked = [(a.credit, a.gave_up) for a in latest if a.credit is not None]
    shortfalls = accumulate(1 - credit / (0.55 * peers) for credit, _ in checked)
    if max(shortfalls, default=0) < NET_WRONG:
        return None
    gave_up = [gave_up for credit, gave_up in checked if credit < 0.5]
    return Concern.FLAGGING if 2 * sum(gave_up) > len(gave_up) else Concern.JUNK


def gold_rate(
    answered: int, accuracy: Tally, failed_lately: int, types_blind: bool = False
) -> float:
    """The share of a worker's tasks that should be gold: high until they prove themselves."""
    # Each answer that is typed blind, and then compared with another reading, is a test in itself.
    is_cross_checked = types_blind and accuracy.judged > max(WINDOW, answered / 2)
    # A few mistakes say nothing new about someone who is known to make many.
    is_known_weak = accuracy.judged > 3 * WINDOW and accuracy.interval()[1] < GOOD_WORKER
    if failed_lately >= (6 if is_known_weak and is_cross_checked else 2):
        return 0.5
    if answered < WINDOW // 2:
        return 0.35
    rate = max(5 / answered, 0.01)
    if accuracy.interval()[0] < 0.8:
        rate = max(rate, 0.04)
    return rate / 2 if is_cross_checked else rate


def is_suspect_gold(failed: int, asked: int) -> bool:
    """Whether a gold answer is probably itself wrong, counting only good workers' attempts."""
    return failed >= 3 and 2 * failed > asked

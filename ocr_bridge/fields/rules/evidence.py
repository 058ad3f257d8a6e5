"""How the rules weigh what speaks for and against a value, and pick the best one."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ocr_bridge.fields.rows import Row
from ocr_bridge.page import Box


@dataclass(frozen=True, slots=True)
class Field:
    """A date's value is ISO, and `ambiguous` if its day and month could change places."""

    value: str
    page: int
    box: Box
    confidence: float
    ambiguous: bool = False
    # The words that it was taken from.
    text: str = ""


@dataclass(frozen=True)
class Candidate:
    value: str
    where: Row
    score: float
    ambiguous: bool = False
    # The chance that it was read rightly, where that is not just its most doubtful word's.
    read_well: float | None = None


def best(candidates: Iterable[Candidate]) -> Field | None:
    """The winner's confidence is its words' times its share of the evidence.

    Scores act as log odds against the chance that the field is absent, which scores zero.
    """
    strongest: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        strongest.setdefault(candidate.value, candidate)
    winner = next(iter(strongest.values()), None)
    if winner is None or winner.score <= 0:
        return None
    scores = [0, *(candidate.score for candidate in strongest.values())]
    share = 1 / sum(math.exp(score - winner.score) for score in scores)
    where = winner.where
    read_well = winner.read_well or min(word.confidence for word in where.words)
    confidence = round(share * read_well, 4)
    return Field(winner.value, where.page, where.box, confidence, winner.ambiguous, where.text)


def calibrated(field: Field, slope: float, intercept: float) -> Field:
    confidence = 1 / (1 + math.exp(-slope * log_odds(field.confidence) - intercept))
    return replace(field, confidence=round(confidence, 4))


def log_odds(chance: float) -> float:
    chance = min(max(chance, 0.005), 0.995)
    return math.log(chance / (1 - chance))


def above(rows: Sequence[Row], index: int, part: Row) -> str:
    """The heading that stands directly over a part of `rows[index]`, as in a table."""
    if index == 0 or rows[index - 1].page != part.page:
        return ""
    left, top, right, _ = part.box
    over = [cell for cell in rows[index - 1].cells if cell.box[0] < right and cell.box[2] > left]
    return " ".join(cell.plain for cell in over if top - cell.box[3] < 2.5 * part.height)


def weigh(text: str, cues: Sequence[tuple[re.Pattern[str], float]]) -> float:
    return sum(weight for pattern, weight in cues if pattern.search(text))


def cues(*pairs: tuple[str, float]) -> list[tuple[re.Pattern[str], float]]:
    return [(re.compile(pattern, re.VERBOSE), weight) for pattern, weight in pairs]

"""What the person asks of an import, and what they are told about it."""

from enum import StrEnum

import msgspec
from django.db import models

from dropturk.base.text import UNSTORABLE
from ocr_bridge.formats.text import LONGEST_WORD

MOST_PROBLEMS_LISTED = 200


class Use(models.TextChoices):
    LABELS = "labels", "Labels: the words count as done"
    GOLD = "gold", "Gold: labels that are also used to test workers"
    SUGGESTIONS = "suggestions", "Suggestions: people still check each word"
    PREDICTIONS = "predictions", "Predictions: another model's readings, to compare and to vote"


class Options(msgspec.Struct, frozen=True):
    use: Use = Use.LABELS
    # Whether the files overrule labels that people gave, or an earlier import.
    replace: bool = False
    # Whether a page's file has a box for every word on the page.
    whole_pages: bool = True
    # In most tables an empty cell is a word that nobody has typed yet.
    empty_is_blank: bool = False
    # The model that suggestions or predictions come from.
    model_name: str = ""

    @property
    def model(self) -> str:
        """The name to keep them under, which is empty for an import of labels."""
        if self.use not in (Use.SUGGESTIONS, Use.PREDICTIONS):
            return ""
        return " ".join(self.model_name.split()) or f"Imported {self.use}"


class Outcome(StrEnum):
    NEW = "New"
    REPLACED = "Replacing a label"
    SAME = "Already there"
    KEPT = "Left out: the word has another label"
    BLIND = "Left out: test words get no suggestion"
    EMPTY = "Left out: no text"
    NO_CROP = "Left out: it fits no one word of ours"
    BOXES_ADDED = "Boxes added"
    BOXES_RETIRED = "Earlier boxes removed"
    PAGES_COMPLETED = "Pages marked complete"
    LAYOUTS = "Pages given their regions and lines"


class Sample(msgspec.Struct):
    image: str
    text: str


class Report(msgspec.Struct):
    counts: dict[Outcome, int] = {}
    problem_count: int = 0
    problems: list[str] = []
    samples: list[Sample] = []

    def count(self, outcome: Outcome, number: int = 1) -> None:
        if number:
            self.counts[outcome] = self.counts.get(outcome, 0) + number

    def problem(self, message: object) -> None:
        self.problem_count += 1
        if len(self.problems) < MOST_PROBLEMS_LISTED:
            self.problems.append(UNSTORABLE.sub("\ufffd", str(message))[:500])

    @property
    def rows(self) -> list[tuple[str, int]]:
        return [(each.value, self.counts[each]) for each in Outcome if each in self.counts]

    @property
    def has_lines(self) -> bool:
        return any(len(sample.text) > LONGEST_WORD for sample in self.samples)

    @property
    def kept(self) -> int:
        return self.counts.get(Outcome.KEPT, 0)

    @property
    def changes_anything(self) -> bool:
        idle = {Outcome.SAME, Outcome.KEPT, Outcome.BLIND, Outcome.EMPTY, Outcome.NO_CROP}
        return bool(self.counts.keys() - idle)

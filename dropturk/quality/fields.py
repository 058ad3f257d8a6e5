"""Agreeing on a page's fields, value by value. Nothing here knows the database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from dropturk.quality.votes import Reading, Vote, weigh
from ocr_bridge.fields.parsing import parse
from ocr_bridge.fields.schema import FieldSpec, Schema, Value
from ocr_bridge.metrics import overlaps

ABSENT = Reading(flag="absent")


@dataclass
class Question:
    """One value of one field, and what each voter, by their index, gave for it."""

    spec: FieldSpec
    given: dict[int, Value] = field(default_factory=dict)

    def reading_of(self, voter: int) -> Reading:
        return Reading(meaning(self.spec, self.given[voter])) if voter in self.given else ABSENT


@dataclass(frozen=True)
class Verdict:
    """`value` is None if there is most likely no such value on the page."""

    question: Question
    value: Value | None
    confidence: float
    has_majority: bool


def meaning(spec: FieldSpec, value: Value) -> str:
    """What two people must share in order to agree. "$4.20" and "4.20" are the same amount."""
    text = " ".join(value.text.split())
    return parse(spec.type, text) or text


def agree(
    schema: Schema, answers: Sequence[Sequence[Value]], accuracies: Sequence[float]
) -> list[Verdict]:
    """A verdict for each value that anyone gave. Whoever left it out votes that it is not there."""
    verdicts = []
    for question in (each for spec in schema.fields for each in _questions(spec, answers)):
        readings = [question.reading_of(voter) for voter in range(len(answers))]
        chances = weigh(list(map(Vote, readings, accuracies))).chances
        best = max(readings, key=chances.__getitem__)
        value = question.given.get(readings.index(best))
        has_majority = 2 * readings.count(best) > len(readings)
        verdicts.append(Verdict(question, value, chances[best], has_majority))
    return verdicts


def share_right(schema: Schema, given: Sequence[Value], truth: Sequence[Value]) -> float:
    """The F1 of an answer's values, so that a wrong one and a missing one both cost."""
    ours, theirs = _counted(schema, given), _counted(schema, truth)
    total = ours.total() + theirs.total()
    return round(2 * (ours & theirs).total() / total, 6) if total else 1.0


def wrong_fields(schema: Schema, given: Sequence[Value], truth: Sequence[Value]) -> list[str]:
    ours, theirs = _counted(schema, given), _counted(schema, truth)
    differing = {name for name, _ in (ours - theirs) + (theirs - ours)}
    return [name for name in schema.names if name in differing]


def _counted(schema: Schema, values: Sequence[Value]) -> Counter[tuple[str, str]]:
    """A single field that is printed twice counts once, whichever of the two was picked."""
    counts: Counter[tuple[str, str]] = Counter()
    for value in values:
        if spec := schema.get(value.field):
            key = spec.name, meaning(spec, value)
            counts[key] = 1 if spec.is_single else counts[key] + 1
    return counts


def _questions(spec: FieldSpec, answers: Sequence[Sequence[Value]]) -> list[Question]:
    questions: list[Question] = []
    for voter, answer in enumerate(answers):
        waiting = [value for value in answer if value.field == spec.name]
        if spec.is_single:
            waiting = list({meaning(spec, value): value for value in reversed(waiting)}.values())
            waiting.reverse()
        fits = [
            (_fit(question, value), at, index)
            for at, question in enumerate(questions)
            for index, value in enumerate(waiting)
        ]
        taken = set()
        for fit, at, index in sorted(fits, reverse=True):
            if fit and index not in taken and voter not in questions[at].given:
                questions[at].given[voter] = waiting[index]
                taken.add(index)
        questions += [Question(spec, {voter: v}) for i, v in enumerate(waiting) if i not in taken]
    return questions


def _fit(question: Question, value: Value) -> float:
    """How surely a value answers this question: by its place, by its text, or as the only one."""
    other, spec = next(iter(question.given.values())), question.spec
    is_same = meaning(spec, other) == meaning(spec, value)
    if other.box and value.box:
        shared = float(overlaps([other.box], [value.box])[1][0, 0])
        if shared > 0.3:
            return 1 + shared + is_same
        if not spec.is_single:
            return 0
    return 0.5 if is_same else 0.1 * (spec.is_single and spec.type != "text")

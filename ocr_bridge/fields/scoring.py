"""Scores of found values against labelled ones, field by field."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ocr_bridge.fields.alignment import comparable
from ocr_bridge.fields.records import record_of
from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.metrics import Matches, percent

# A team may accept a value this confident without showing it to anyone.
SURE = 0.9
BANDS = 10


def marks_of(labels: Sequence[Value], found: Sequence[Value]) -> list[bool]:
    """A value is right if a label has its field and text, ignoring case, spaces and signs.

    A label makes only one value right, which is the most confident.
    """
    unclaimed = Counter((label.field, comparable(label.text)) for label in labels)
    marks = [False] * len(found)
    for index, value in sorted(enumerate(found), key=lambda pair: -pair[1].confidence):
        key = value.field, comparable(value.text)
        marks[index] = unclaimed[key] > 0
        unclaimed[key] -= 1
    return marks


@dataclass
class FieldTally:
    schema: Schema
    by_field: dict[str, Matches] = field(default_factory=lambda: defaultdict(Matches))
    # The confidence of each value that was found, and whether it was right.
    marks: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, labels: Sequence[Value], found: Sequence[Value]) -> Matches:
        """Score one document. Labels without boxes are whole values, so lines are joined."""
        if labels and not any(label.box for label in labels):
            entries = record_of(self.schema, found).all_entries()
            found = [Value(e.lines[0].field, e.text, confidence=e.confidence) for e in entries]
        for label in labels:
            self.by_field[label.field].labelled += 1
        marks = marks_of(labels, found)
        for value, is_right in zip(found, marks, strict=True):
            self.by_field[value.field].found += 1
            self.by_field[value.field].hits += is_right
            self.marks.append((value.confidence, is_right))
        return Matches(sum(marks), len(labels), len(found))

    @property
    def overall(self) -> Matches:
        fields = self.by_field.values()
        return Matches(
            hits=sum(each.hits for each in fields),
            labelled=sum(each.labelled for each in fields),
            found=sum(each.found for each in fields),
        )

    def scores(self) -> dict[str, float]:
        """In percent. `calibration_error` is the expected calibration error over ten bands."""
        sure = [is_right for confidence, is_right in self.marks if confidence >= SURE]
        excess: dict[int, float] = defaultdict(float)
        for confidence, is_right in self.marks:
            excess[min(int(confidence * BANDS), BANDS - 1)] += confidence - is_right
        overall = self.overall
        return {
            "precision": overall.precision,
            "recall": overall.recall,
            "f1": overall.f1,
            "sure": percent(len(sure), len(self.marks)),
            "sure_precision": percent(sum(sure), len(sure)),
            "calibration_error": percent(sum(map(abs, excess.values())), len(self.marks)),
        }

    def summary(self) -> dict[str, Any]:
        """The scores, and under `fields` those of each field, for JSON."""
        fields = {
            name: {
                "labelled": each.labelled,
                "precision": round(each.precision, 2),
                "recall": round(each.recall, 2),
                "f1": round(each.f1, 2),
            }
            for name in dict.fromkeys([*self.schema.names, *self.by_field])
            if (each := self.by_field.get(name))
        }
        scores = {name: round(score, 2) for name, score in self.scores().items()}
        return {"labelled": self.overall.labelled, **scores, "fields": fields}

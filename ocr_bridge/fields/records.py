"""A document's values, put together as its schema says: single fields, lists and line items."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ocr_bridge.fields.parsing import parse
from ocr_bridge.fields.rules.dates import read_date
from ocr_bridge.fields.schema import FieldSpec, Schema, Value
from ocr_bridge.fields.tokens import box_around


@dataclass(frozen=True, slots=True)
class Entry:
    """A whole value, made of one or more lines.

    `value` is None if the text cannot be read as the field's type. A date is `ambiguous` if its
    day and month could change places.
    """

    lines: tuple[Value, ...]
    value: str | None
    ambiguous: bool = False

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def confidence(self) -> float:
        return min(line.confidence for line in self.lines)

    def as_field(self) -> dict[str, Any]:
        """Laid out as a `rules.Field` is, for JSON."""
        boxes = [line.box for line in self.lines if line.box]
        return {
            "value": self.value or self.text,
            "page": self.lines[0].page,
            "box": box_around(boxes) if boxes else None,
            "confidence": self.confidence,
            "ambiguous": self.ambiguous,
            "text": self.text,
        }


@dataclass(frozen=True, slots=True)
class Record:
    """`entries` has every field outside a group, and at most one entry for a single field."""

    schema: Schema
    entries: dict[str, list[Entry]]
    groups: dict[str, list[dict[str, Entry]]]

    def all_entries(self) -> list[Entry]:
        items = (item for group in self.groups.values() for item in group)
        return [
            *(entry for entries in self.entries.values() for entry in entries),
            *(entry for item in items for entry in item.values()),
        ]

    def plain(self) -> dict[str, Any]:
        """For JSON. A text that cannot be read as its field's type is given as it is written."""
        result: dict[str, Any] = {}
        for field in self.schema.fields:
            if not field.group:
                found = [entry.value or entry.text for entry in self.entries[field.name]]
                result[field.name] = next(iter(found), None) if field.is_single else found
        for name, columns in self.schema.groups.items():
            result[name] = [
                dict.fromkeys(column.name for column in columns)
                | {field: entry.value or entry.text for field, entry in item.items()}
                for item in self.groups[name]
            ]
        return result


def record_of(schema: Schema, values: Sequence[Value], *, day_first: bool = True) -> Record:
    """`day_first` settles a date such as 03/04/2026 when no other date of the document does."""
    values = sorted(values, key=lambda value: (value.page, value.row, (value.box or (0,))[0]))
    order = _order_of_dates(schema, values)

    def entry(field: FieldSpec, lines: Sequence[Value]) -> Entry:
        text = " ".join(line.text for line in lines)
        value = parse(field.type, text, day_first=day_first if order is None else order)
        ambiguous = field.type == "date" and order is None and len(set(read_date(text))) > 1
        return Entry(tuple(lines), value, ambiguous)

    entries = {}
    for field in (field for field in schema.fields if not field.group):
        own = [value for value in values if value.field == field.name]
        runs = _wrapped(own) if field.is_single and field.type == "text" else [[v] for v in own]
        found = [entry(field, lines) for lines in runs]
        entries[field.name] = sorted(found, key=_merit)[:1] if field.is_single else found
    groups = {
        name: [
            {field.name: entry(field, item[field.name]) for field in columns if field.name in item}
            for item in _items(columns, values)
        ]
        for name, columns in schema.groups.items()
    }
    return Record(schema, entries, groups)


def _merit(entry: Entry) -> tuple[bool, float]:
    return entry.value is None, -max(line.confidence for line in entry.lines)


def _order_of_dates(schema: Schema, values: Sequence[Value]) -> bool | None:
    """Whether the day comes first, where a date such as 25/03/2026 shows it."""
    dates = {field.name for field in schema.fields if field.type == "date"}
    orders = set()
    for value in values:
        if value.field in dates and len(days := read_date(value.text)) == 1 and days[0].day > 12:
            digits = "".join(c if c.isdecimal() else " " for c in value.text).split()
            if len(digits) >= 3 and len(digits[0]) <= 2 and not any(map(str.isalpha, value.text)):
                orders.add(int(digits[0]) == days[0].day)
    return orders.pop() if len(orders) == 1 else None


def _wrapped(lines: Sequence[Value]) -> list[list[Value]]:
    """Lines that follow each other are one value, as those of an address are."""
    runs: list[list[Value]] = []
    for line in lines:
        last = runs[-1][-1] if runs else None
        if last and last.page == line.page and line.row - last.row <= 2 and last.text != line.text:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _items(columns: Sequence[FieldSpec], values: Sequence[Value]) -> list[dict[str, list[Value]]]:
    """An item may take several rows: its text may wrap, and its figures may stand under it."""
    texts = {field.name for field in columns if field.type == "text"}
    names = {field.name for field in columns}
    own = [value for value in values if value.field in names]
    rows = [list(row) for _, row in groupby(own, key=lambda value: (value.page, value.row))]
    filled = [{value.field for value in row} for row in rows]
    has_figures = any(fields - texts for fields in filled)
    items: list[dict[str, list[Value]]] = []
    for row, fields, following in zip(rows, filled, [*filled[1:], set()], strict=False):
        taken = set(items[-1]) if items else names
        if not has_figures or not items:
            is_new = bool(fields & taken)
        elif fields - texts:
            is_new = bool((fields - texts) & taken) or bool(fields & taken and taken - texts)
        else:  # Text alone heads the figures under it, or else carries on from the row before.
            is_new = bool(not following & texts and following & taken)
        if is_new:
            items.append({})
        for value in row:
            if value.field in items[-1] and value.field not in texts:
                items.append({})
            items[-1].setdefault(value.field, []).append(value)
    return items

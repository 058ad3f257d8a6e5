"""Which fields a kind of document has, and the values found for them."""

from collections import Counter
from typing import Annotated, Literal, TypeAlias

import msgspec

from ocr_bridge.page import Box

FieldType: TypeAlias = Literal["text", "date", "amount", "number"]
MAX_FIELDS = 100
MAX_NAME = 60
Name: TypeAlias = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME)]


class FieldSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fields that share a `group` repeat together, as the columns of a line item do."""

    name: Name
    type: FieldType = "text"
    repeated: bool = False
    group: Annotated[str, msgspec.Meta(max_length=MAX_NAME)] = ""

    @property
    def is_single(self) -> bool:
        return not self.repeated and not self.group


class Schema(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    fields: Annotated[tuple[FieldSpec, ...], msgspec.Meta(min_length=1, max_length=MAX_FIELDS)]

    def __post_init__(self) -> None:
        # Fields and groups become the columns of one table and the keys of one JSON object.
        uses = Counter(name.casefold() for name in (*self.names, *self.groups))
        if twice := [name for name, count in uses.items() if count > 1]:
            raise ValueError(f"The name “{twice[0]}” is used twice")

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def groups(self) -> dict[str, list[FieldSpec]]:
        names = dict.fromkeys(field.group for field in self.fields if field.group)
        return {name: [field for field in self.fields if field.group == name] for name in names}

    def get(self, name: str) -> FieldSpec | None:
        return next((field for field in self.fields if field.name == name), None)


class Value(msgspec.Struct, frozen=True):
    """One line of a field's value, as it is written on the page.

    The confidence is the chance that both the field and the text are right. `row` counts the rows
    of text down the page, and tells which values belong to one line item. A label may come without
    a box, and is then found by its text.
    """

    field: Name
    text: str
    box: Box | None = None
    page: Annotated[int, msgspec.Meta(ge=1)] = 1
    confidence: float = 1.0
    row: int = 0


def _line_item(*columns: tuple[str, FieldType]) -> list[FieldSpec]:
    return [FieldSpec(name, kind, repeated=True, group="line_item") for name, kind in columns]


# The fields that the rules know.
USUAL = Schema(
    (
        FieldSpec("vendor"),
        FieldSpec("date", "date"),
        FieldSpec("total", "amount"),
        FieldSpec("number"),
    )
)
PRESETS = {
    "receipt": Schema(
        (
            FieldSpec("vendor"),
            FieldSpec("address"),
            FieldSpec("phone"),
            FieldSpec("date", "date"),
            FieldSpec("time"),
            FieldSpec("number"),
            *_line_item(("item", "text"), ("quantity", "number"), ("price", "amount")),
            FieldSpec("subtotal", "amount"),
            FieldSpec("tax", "amount", repeated=True),
            FieldSpec("tips", "amount"),
            FieldSpec("total", "amount"),
        )
    ),
    "invoice": Schema(
        (
            FieldSpec("vendor"),
            FieldSpec("tax_number"),
            FieldSpec("customer"),
            FieldSpec("number"),
            FieldSpec("date", "date"),
            FieldSpec("due_date", "date"),
            *_line_item(
                ("description", "text"),
                ("quantity", "number"),
                ("unit_price", "amount"),
                ("amount", "amount"),
            ),
            FieldSpec("subtotal", "amount"),
            FieldSpec("tax", "amount", repeated=True),
            FieldSpec("total", "amount"),
            FieldSpec("iban"),
        )
    ),
}

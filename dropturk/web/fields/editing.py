"""The form in which a page's values are corrected, for a reviewer and for the owner of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from django.http import QueryDict
from msgspec import structs

from dropturk.base.errors import Refused
from dropturk.web.page_view import Mark
from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.page import quad_of

SPARE_ROWS = 3


@dataclass(frozen=True)
class Row:
    value: Value
    is_doubtful: bool = False
    # What each person gave, where they differ: the text, and who.
    opinions: list[tuple[str, str]] = field(default_factory=list)
    note: str = ""

    @property
    def original(self) -> str:
        return msgspec.json.encode(self.value).decode()


def editor(schema: Schema, rows: Sequence[Row], page: int = 1) -> dict[str, object]:
    """The context of `fields/_editor.html`. A field with no value gets an empty row."""
    ordered = [
        row
        for name in schema.names
        for row in [r for r in rows if r.value.field == name] or [Row(Value(name, "", page=page))]
    ]
    marks = [
        Mark(None, row.value.text, quad_of(*box), "doubtful" if row.is_doubtful else "field-found")
        for row in ordered
        if (box := row.value.box)
    ]
    return {"rows": ordered, "marks": marks, "names": schema.names, "spare": range(SPARE_ROWS)}


def edited(posted: QueryDict, page: int = 1) -> list[tuple[Value, Value]]:
    """Each value as it was shown and as it was sent back. An added one was shown with no text."""
    try:
        shown = [msgspec.json.decode(each, type=Value) for each in posted.getlist("value")]
    except msgspec.MsgspecError:
        raise Refused("This form is damaged. Reload the page.") from None
    shown += [Value(name, "", page=page) for name in posted.getlist("new_field")]
    texts = [*posted.getlist("text"), *posted.getlist("new_text")]
    if len(texts) != len(shown):
        raise Refused("This form is damaged. Reload the page.")
    return [
        (value, structs.replace(value, text=text.strip()))
        for value, text in zip(shown, texts, strict=True)
    ]

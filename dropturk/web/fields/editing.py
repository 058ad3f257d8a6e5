"""The form in which a page's values are corrected, for a reviewer and for the owner of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from django.http import QueryDict
from msgspec import structs

from dropturk.base.errors import Refused
from dropturk.web.page_view import Mark
from ocr_bridge.fields.alignment import comparable, text_under, with_a_place
from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.page import Box, Page, quad_of

SPARE_ROWS = 3
# As a share of the value's height.
CLOSE_UP_MARGIN = 0.3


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

    @property
    def close_up(self) -> str:
        """The SVG viewBox that enlarges a doubtful value, with a little of the page round it."""
        if not (self.is_doubtful and self.value.box):
            return ""
        left, top, right, bottom = self.value.box
        margin = CLOSE_UP_MARGIN * (bottom - top)
        view = (left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin)
        return " ".join(f"{number:.0f}" for number in view)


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
    return {
        "rows": ordered,
        "has_doubts": any(row.is_doubtful for row in ordered),
        "marks": marks,
        "names": schema.names,
        "spare": range(SPARE_ROWS),
    }


def edited(posted: QueryDict, schema: Schema, page: Page) -> list[tuple[Value, Value]]:
    """Each value as it was shown and as it was sent back. An added one was shown with no text."""
    try:
        shown = [msgspec.json.decode(each, type=Value) for each in posted.getlist("value")]
    except msgspec.MsgspecError:
        raise Refused("This form is damaged. Reload the page.") from None
    shown += [Value(name, "", page=page.number) for name in posted.getlist("new_field")]
    texts = [*posted.getlist("text"), *posted.getlist("new_text")]
    if len(texts) != len(shown):
        raise Refused("This form is damaged. Reload the page.")
    return [
        (value, _retyped(value, text.strip(), schema, page))
        for value, text in zip(shown, texts, strict=True)
    ]


def _retyped(value: Value, text: str, schema: Schema, page: Page) -> Value:
    """It keeps its box, unless the page has exactly the new text somewhere else.

    The value was then most likely found in the wrong place, which a model would learn from its box.
    A repeated field stays where it is, since its figures often stand in other rows too.
    """
    mended, spec = structs.replace(value, text=text), schema.get(value.field)
    if text in ("", value.text) or not (value.box and spec and spec.is_single):
        return mended
    moved = with_a_place(structs.replace(mended, box=None), page, [])

    def has_the_text(box: Box | None) -> bool:
        return box is not None and comparable(text_under(box, page)) == comparable(text)

    return moved if has_the_text(moved.box) and not has_the_text(value.box) else mended

"""The table in which a template's fields are defined."""

from typing import Any

from django import forms

from ocr_bridge.fields.schema import MAX_NAME

SPARE_ROWS, LEAST_ROWS = 5, 12
COLUMNS = ("name", "type", "repeated", "group")
TYPES = {"text": "Text", "date": "Date", "amount": "Amount", "number": "Number"}


class SchemaWidget(forms.Widget):
    template_name = "fields/_schema_widget.html"
    use_fieldset = True

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        fields = (value or {}).get("fields", [])
        rows: list[Any] = [*fields, *[{}] * max(SPARE_ROWS, LEAST_ROWS - len(fields))]
        return {"name": name, "rows": rows, "types": TYPES, "longest": MAX_NAME}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> dict[str, Any]:
        columns = (data.getlist(f"{name}_{column}") for column in COLUMNS)
        fields = [
            {
                "name": " ".join(field.split()),
                "type": kind,
                "repeated": bool(repeated or group.strip()),
                "group": " ".join(group.split()),
            }
            for field, kind, repeated, group in zip(*columns, strict=False)
            if field.strip()
        ]
        return {"fields": fields} if fields else {}


def schema_field() -> forms.Field:
    return forms.Field(
        label="Fields",
        widget=SchemaWidget,
        error_messages={"required": "Name at least one field."},
        help_text="Fields that share a group repeat together, as the columns of a line item do. "
        "Clear a name to remove its field. Saving adds more empty rows.",
    )

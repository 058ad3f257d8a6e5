"""The templates that every installation starts with, one of each kind and two of fields."""

import msgspec

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Template
from ocr_bridge.fields.schema import PRESETS

ON_FIELDS = (
    "Give each field the words that hold its value, without their caption, and mend what was "
    "misread. A value that takes several lines gets one entry for each.\n\n"
    "Leave a field empty if the page does not have it."
)

STOCK = {
    "transcribe": (
        "Word transcription",
        "Type exactly what you see, with its capitals and punctuation. Do not correct spelling.\n\n"
        "Ignore bits of other words at the edges. If you cannot type it, choose a flag.",
    ),
    "verify": (
        "Verify sheet",
        "Compare each picture with the text under it, letter by letter, and fix the ones that "
        "differ. Type those that have no text.\n\nA few readings are made wrong on purpose.",
    ),
    "classify": (
        "Crop sorting",
        "Choose the flag that fits. If it is a whole, upright, readable English word or a number, "
        "nothing is wrong.",
    ),
    "page": (
        "Whole page",
        "Give every word one tight box and its exact text. Draw the boxes that are missing, and "
        "delete those that hold no text.",
    ),
    "fields": ("Receipt fields", ON_FIELDS),
    "invoice": ("Invoice fields", ON_FIELDS),
}
SCHEMAS = {"fields": PRESETS["receipt"], "invoice": PRESETS["invoice"]}


def stock_template(key: str) -> Template:
    """`key` is a kind, or "invoice"."""
    name, instructions = STOCK[key]
    kind = "fields" if key in SCHEMAS else key
    defaults = {
        "kind": kind,
        "flags": list(KINDS[kind].flags),
        "instructions": instructions,
        "shows_suggestion": KINDS[kind].is_about_pages,
        "schema": msgspec.to_builtins(SCHEMAS.get(key)),
    }
    return Template.objects.get_or_create(name=name, version=1, defaults=defaults)[0]


def word_transcription() -> Template:
    return stock_template("transcribe")

"""The templates that every installation starts with, one of each kind."""

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Template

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
}


def stock_template(kind: str) -> Template:
    name, instructions = STOCK[kind]
    defaults = {
        "kind": kind,
        "flags": list(KINDS[kind].flags),
        "instructions": instructions,
        "shows_suggestion": kind == "page",
    }
    return Template.objects.get_or_create(name=name, version=1, defaults=defaults)[0]


def word_transcription() -> Template:
    return stock_template("transcribe")

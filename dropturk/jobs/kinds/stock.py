"""The templates that every installation starts with."""

from dropturk.datasets.models import Flag
from dropturk.jobs.models import Template


def word_transcription() -> Template:
    defaults = {
        "kind": "transcribe",
        "flags": Flag.values,
        "instructions": "Type exactly what you see, with its capitals and punctuation.",
    }
    return Template.objects.get_or_create(name="Word transcription", version=1, defaults=defaults)[
        0
    ]

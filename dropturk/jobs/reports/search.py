"""Finding labels."""

import re

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dropturk.base.text import transcription
from dropturk.datasets.models import Label
from dropturk.jobs.models import Answer

NARROWINGS = {"gold": "Gold", "disputed": "Someone disagreed", "misread": "The model disagreed"}


def matching(labels: QuerySet[Label], typed: str) -> QuerySet[Label]:
    """Those whose text or file name holds what was typed."""
    wanted = transcription(typed)
    # SQLite's LIKE ignores case in ASCII only.
    lookup, term = ("icontains", wanted) if wanted.isascii() else ("iregex", re.escape(wanted))
    fields = ("text", "crop__name", "crop__document__name")
    return labels.filter(Q(*[(f"{f}__{lookup}", term) for f in fields], _connector=Q.OR))


def narrowed(labels: QuerySet[Label], only: str) -> QuerySet[Label]:
    if only == "gold":
        return labels.filter(is_gold=True)
    if only == "misread":
        return labels.exclude(crop__reading="").exclude(text=F("crop__reading"))
    answers = Answer.objects.counted().filter(task__crop=OuterRef("pk"))
    return labels.filter(Exists(answers.exclude(text=OuterRef("text"), flag=OuterRef("flag"))))

"""Finding labels."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import IContains
from django.db.models.sql.compiler import SQLCompiler

from dropturk.base.text import transcription
from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, Document, Label
from dropturk.jobs.models import Answer

NARROWINGS = {"gold": "Gold", "disputed": "Someone disagreed", "misread": "The model disagreed"}
# By the crop's own id. Django would use the label's copy of it, and SQLite then sort each document.
DOCUMENT_ORDER = ("crop__document", RawSQL(f'"{Crop._meta.db_table}"."id"', ()))


class Holds(IContains):
    """`icontains` for every script. SQLite's LIKE ignores case in ASCII only, so GLOB is used."""

    def as_sqlite(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} GLOB %s", [*parameters, f"*{''.join(map(_in_any_case, self.rhs))}*"]


def _in_any_case(character: str) -> str:
    cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 or character in "*?[" else character


def labels_in(documents: QuerySet[Document], typed: str = "") -> QuerySet[Label]:
    """Their labels, or only those whose text or file name holds what was typed.

    The documents come as one subquery, so the database can walk them in order and stop at a full
    page. With a join, or with a second condition on the document, it would visit every crop.
    """
    labels = Label.objects.filter(crop__is_retired=False)
    if not (wanted := transcription(typed)):
        return labels.filter(crop__document__in=documents)
    is_named = Q(Holds(F("name"), wanted))
    in_crop = Q(Holds(F("text"), wanted)) | Q(Holds(F("crop__name"), wanted))
    return labels.filter(
        in_crop | Q(crop__document__in=Document.objects.filter(is_named)),
        crop__document__in=documents.filter(is_named | summaries.may_hold(wanted)),
    )


def narrowed(labels: QuerySet[Label], only: str) -> QuerySet[Label]:
    if only == "gold":
        return labels.filter(is_gold=True)
    if only == "misread":
        return labels.exclude(crop__reading="").exclude(text=F("crop__reading"))
    answers = Answer.objects.counted().filter(task__crop=OuterRef("pk"))
    return labels.filter(Exists(answers.exclude(text=OuterRef("text"), flag=OuterRef("flag"))))

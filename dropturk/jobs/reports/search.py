"""Finding labels."""

from collections.abc import Iterator
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import IContains
from django.db.models.sql.compiler import SQLCompiler

from dropturk.base.text import transcription
from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, Document, Label
from dropturk.jobs.models import Answer, PossibleDispute

NARROWINGS = {"gold": "Gold", "disputed": "Someone disagreed", "misread": "The model disagreed"}
# By the crop's own id. Django would use the label's copy of it, and SQLite then sort each document.
DOCUMENT_ORDER = ("crop__document", RawSQL(f'"{Crop._meta.db_table}"."id"', ()))
# How many documents the first part of a search has, and the most that a later part has.
FIRST_PART, LARGEST_PART = 32, 2048


class Holds(IContains):
    """`icontains` for every script. SQLite's LIKE ignores case in ASCII only, so GLOB is used."""

    def as_sqlite(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} GLOB %s", [*parameters, f"*{''.join(map(_in_any_case, self.rhs))}*"]


def _in_any_case(character: str) -> str:
    cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 or character in "*?[" else character


def labels_in(
    documents: QuerySet[Document], typed: str = "", only: str = "", flag: str = ""
) -> QuerySet[Label]:
    """Their labels whose text or file name holds what was typed. `only` is one of `NARROWINGS`."""
    wanted = transcription(typed)
    to_read = summaries.listed_if_few(_worth_reading(documents, wanted, only, flag))
    return _matches(to_read, wanted, only, flag)


def labels_in_parts(
    documents: QuerySet[Document], typed: str = "", only: str = "", flag: str = ""
) -> Iterator[QuerySet[Label]]:
    """The same labels in `DOCUMENT_ORDER`, from ever more documents at a time.

    A page stops when it is full. Given every document at once, PostgreSQL would read them all.
    """
    wanted = transcription(typed)
    to_read = _worth_reading(documents, wanted, only, flag)
    ids = list(to_read.order_by("pk").values_list("pk", flat=True))
    start, size = 0, FIRST_PART
    while part := ids[start : start + size]:
        yield _matches(part, wanted, only, flag).order_by(*DOCUMENT_ORDER)
        start, size = start + size, min(4 * size, LARGEST_PART)


def _worth_reading(
    documents: QuerySet[Document], wanted: str, only: str, flag: str
) -> QuerySet[Document]:
    if wanted:
        documents = documents.filter(_is_named(wanted) | summaries.may_hold(wanted))
    if flag:
        documents = documents.filter(summaries.may_have(flag))
    if only == "gold":
        return documents.filter(summaries.may_have(summaries.GOLD))
    if only == "disputed":
        return documents.filter(Exists(PossibleDispute.objects.filter(document=OuterRef("pk"))))
    return documents


def _matches(
    documents: QuerySet[Document] | list[int], wanted: str, only: str, flag: str
) -> QuerySet[Label]:
    """With a join or a second condition on the documents, SQLite would visit every crop."""
    labels = Label.objects.filter(crop__document__in=documents, crop__is_retired=False)
    if wanted:
        in_crop = Q(Holds(F("text"), wanted)) | Q(Holds(F("crop__name"), wanted))
        named = Document.objects.filter(_is_named(wanted))
        labels = labels.filter(in_crop | Q(crop__document__in=named))
    if flag:
        labels = labels.filter(flag=flag)
    if only == "gold":
        return labels.filter(is_gold=True)
    if only == "misread":
        return labels.exclude(crop__reading="").exclude(text=F("crop__reading"))
    if only == "disputed":
        answers = Answer.objects.counted().filter(task__crop=OuterRef("pk"))
        return labels.filter(
            Exists(PossibleDispute.objects.filter(crop=OuterRef("pk"))),
            Exists(answers.exclude(text=OuterRef("text"), flag=OuterRef("flag"))),
        )
    return labels


def _is_named(wanted: str) -> Q:
    return Q(Holds(F("name"), wanted))

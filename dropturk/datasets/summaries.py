"""A summary of each document, so that counts and label search need not read its every word.

A summary is never updated. Whatever changes a document's crops or labels deletes it, readers look
at the rows of any document that has none, and the background writes a new one. So a missing summary
costs time, but never gives a wrong result.
"""

import math
import time
import uuid
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dropturk.base.batches import batched
from dropturk.base.rows import insert_rows
from dropturk.base.statements import execute_each
from dropturk.datasets.models import Crop, Dataset, Document, DocumentSummary

DOCUMENTS_AT_A_TIME, FEW_DOCUMENTS = 200, 100
GOLD = "gold"


@dataclass
class Contents:
    words: int = 0
    lines: int = 0
    labelled: int = 0
    texts: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)

    def as_columns(self) -> dict[str, object]:
        texts, marks = "\n".join(sorted(self.texts)), " ".join(sorted(self.marks - {""}))
        return vars(self) | {"texts": _folded(texts), "marks": marks}


def ready() -> QuerySet[DocumentSummary]:
    return DocumentSummary.objects.filter(claim=None)


def is_missing() -> Q:
    """For a query on documents, as are the next three."""
    return _has_no_summary_with()


def may_hold(text: str) -> Q:
    """False only where no label, and no labelled crop's name, holds the text in any case."""
    return _has_no_summary_with(~Q(texts__contains=_folded(text)))


def may_have(mark: str) -> Q:
    """False only where no label has this flag or, for `GOLD`, where none is gold."""
    return _has_no_summary_with(~Q(marks__contains=mark))


def may_lack_labels() -> Q:
    return _has_no_summary_with(Q(labelled=F("words") + F("lines")))


def _has_no_summary_with(*conditions: Q) -> Q:
    return ~Q(Exists(ready().filter(*conditions, document=OuterRef("pk"))))


def listed_if_few(documents: QuerySet[Document]) -> QuerySet[Document] | list[int]:
    """For a query on their crops.

    PostgreSQL cannot tell that the conditions above leave few documents, and would read every crop.
    """
    ids = list(documents.values_list("pk", flat=True)[: FEW_DOCUMENTS + 1])
    return documents if len(ids) > FEW_DOCUMENTS else ids


def forget(document_ids: Iterable[int]) -> None:
    """Call it in the transaction that changes their crops or labels."""
    if rows := [[pk] for pk in sorted(set(document_ids))]:
        table = DocumentSummary._meta.db_table
        database = connections[DEFAULT_DB_ALIAS]
        execute_each(database, f"DELETE FROM {table} WHERE document_id = %s", rows)


def write_missing(seconds: float = math.inf) -> None:
    """Stops after `seconds`, and the next call goes on."""
    end = time.monotonic() + seconds
    waiting = Document.objects.current().filter(is_missing(), due_at=None)
    for dataset in list(waiting.values_list("dataset", flat=True).distinct()):
        ids = list(waiting.filter(dataset=dataset).values_list("pk", flat=True))
        for start in range(0, len(ids), DOCUMENTS_AT_A_TIME):
            _write(dataset, waiting.filter(pk__in=ids[start : start + DOCUMENTS_AT_A_TIME]))
            if time.monotonic() > end:
                return


def _write(dataset_id: int, documents: QuerySet[Document]) -> None:
    """Empty rows are stored first, and filled in after the slow reading, which holds no lock.

    If a document changes meanwhile, its row is deleted, and there is nothing to fill in.
    """
    claim = uuid.uuid4()
    with transaction.atomic():
        # Wait for changes that are under way: they have found no row to delete.
        Dataset.objects.select_for_update(no_key=True).get(pk=dataset_id)
        ids = list(documents.select_for_update(no_key=True).values_list("pk", flat=True))
        insert_rows(
            [DocumentSummary(document_id=pk, claim=claim) for pk in ids], if_taken="replace"
        )
    contents = _contents_of(ids)
    with transaction.atomic():
        Dataset.objects.select_for_update(no_key=True).get(pk=dataset_id)
        unchanged = DocumentSummary.objects.filter(pk__in=ids, claim=claim).select_for_update()
        filled = [
            DocumentSummary(document_id=pk, **contents[pk].as_columns())
            for pk in unchanged.values_list("pk", flat=True)
        ]
        insert_rows(filled, if_taken="replace")


def stale(dataset: Dataset) -> list[int]:
    """The documents whose summary differs from their rows, which only a fault can cause."""
    summaries = ready().filter(document__dataset=dataset, document__is_withdrawn=False)
    found = []
    for some in batched(summaries.iterator(), DOCUMENTS_AT_A_TIME):
        contents = _contents_of([summary.pk for summary in some])
        found += [s.pk for s in some if not contents[s.pk].as_columns().items() <= vars(s).items()]
    return found


def _contents_of(ids: Collection[int]) -> dict[int, Contents]:
    found = {pk: Contents() for pk in ids}
    crops = Crop.objects.current().filter(document__in=ids)
    for document, is_line, name, text, flag, is_gold in crops.values_list(
        "document", "is_line", "name", "label__text", "label__flag", "label__is_gold"
    ).iterator():
        contents = found[document]
        contents.words += not is_line
        contents.lines += is_line
        if text is not None:
            contents.labelled += 1
            contents.texts.update((text, name))
            contents.marks.update((flag, GOLD if is_gold else ""))
    return found


def _folded(text: str) -> str:
    """Upper case first, since a search takes the dotless ı for an I and `casefold` does not."""
    return text.upper().casefold()

"""Counts for a data set's pages. None of them tells anything of what the documents say."""

from dataclasses import dataclass

from django.db.models import Aggregate, Count, Q, QuerySet, Sum, Value

from dropturk.base.work import UNFINISHED, Status
from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, Dataset, Document

WORDS_AND_LINES = {
    "words": Count("pk", filter=Q(is_line=False)),
    "lines": Count("pk", filter=Q(is_line=True)),
}


@dataclass(frozen=True, slots=True)
class Counts:
    files: int
    unfinished: int
    failed: int
    pages: int
    words: int
    lines: int
    labelled: int

    @property
    def finished(self) -> int:
        return self.files - self.unfinished


def counts_of(dataset: Dataset) -> Counts:
    unpacked = Q(kind=Document.Kind.ARCHIVE, status=Status.DONE)
    documents = (
        dataset.documents.current()
        .exclude(unpacked)
        .aggregate(
            files=Count("pk"),
            unfinished=Count("pk", filter=Q(status__in=UNFINISHED)),
            failed=Count("pk", filter=Q(status=Status.FAILED)),
            pages=Sum("page_count", default=0),
        )
    )
    current = dataset.documents.current()
    summed = summaries.ready().filter(document__in=current)
    crops = Crop.objects.current().filter(document__in=current.filter(summaries.is_missing()))
    # In one statement, or a summary that is written between two would be missed or counted twice.
    parts = _totals(summed, Sum("words"), Sum("lines"), Sum("labelled")).union(
        _totals(crops, *WORDS_AND_LINES.values(), Count("label")), all=True
    )
    words, lines, labelled = (sum(filter(None, column)) for column in zip(*parts, strict=True))
    return Counts(**documents, words=words, lines=lines, labelled=labelled)


def _totals(rows: QuerySet, *aggregates: Aggregate) -> QuerySet:
    """As `aggregate`, but as a query of one row that has yet to be run."""
    named = {f"total_{n}": aggregate for n, aggregate in enumerate(aggregates)}
    return rows.values(all_rows=Value(1)).annotate(**named).values_list(*named)

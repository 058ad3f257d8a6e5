"""Counts for a data set's pages. None of them tells anything of what the documents say."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from dropturk.base.work import UNFINISHED, Status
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
    crops = Crop.objects.current().filter(document__dataset=dataset, document__is_withdrawn=False)
    return Counts(**documents, **crops.aggregate(**WORDS_AND_LINES, labelled=Count("label")))

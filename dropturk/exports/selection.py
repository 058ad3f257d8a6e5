"""Which rows an export takes, and a count of those it leaves."""

from array import array
from typing import Any

from django.db.models import QuerySet

from dropturk.datasets.models import Crop, Document, Page, Split
from dropturk.exports.models import Export
from dropturk.jobs.models import Answer


class Selection:
    """Each list of ids is fixed by one query and costs eight bytes a row.

    Rows are then fetched by id, so no cursor stays open while progress is written.
    """

    def __init__(self, export: Export) -> None:
        layout, filters = export.layout, export.filters
        documents = export.holdings.values("document")
        pages = Page.objects.filter(document__in=documents)
        held_out = pages.filter(split=Split.TEST).values("sha256")
        twins = pages.filter(split=Split.TRAIN, sha256__in=held_out)
        crops = Crop.objects.current().filter(document__in=documents).exclude(page__in=twins)
        wanted = crops.filter(filters.wanted())
        counted = Answer.objects.filter(filters.dated("answered_at"), slot__isnull=False)

        self.crops = _ids(wanted, layout.crops)
        self.pages = _ids(pages.filter(pk__in=wanted.values("page")), layout.pages)
        self.answers = _ids(counted.filter(task__crop__in=crops), layout.answers)

        offered = Document.objects.current().filter(dataset__in=export.datasets.all())
        hidden = offered.exclude(pk__in=Document.objects.visible_to(export.owner))
        reasons: dict[str, QuerySet[Any]] = {
            "documents that need the NDA": hidden,
            "training pages that repeat a test page": twins,
        }
        if not layout.answers:
            rest = crops.filter(~filters.wanted())
            reasons["words with no label yet"] = rest.filter(label=None)
            reasons["words that the filters exclude"] = rest.filter(label__isnull=False)
        if layout.pages and not layout.crops:
            reasons["ready-cut crops, which have no page"] = wanted.filter(page=None)
        self.left_out = {reason: rows.count() for reason, rows in reasons.items()}

    def __len__(self) -> int:
        return len(self.crops) + len(self.pages) + len(self.answers)


def _ids(rows: QuerySet[Any], writer: object) -> "array[int]":
    ids = rows.order_by("pk").values_list("pk", flat=True)
    return array("q", ids.iterator() if writer else ())

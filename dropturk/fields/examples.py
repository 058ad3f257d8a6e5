"""The labelled pages that a person may see, with their words and values."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.datasets.models import Dataset, Document, Page
from dropturk.jobs import field_labels
from dropturk.jobs.field_labels import FieldLabel
from dropturk.jobs.models import Template
from ocr_bridge.fields.labels import LabelledDocument

AT_A_TIME = 200


def visible_pages(user: User, datasets: Iterable[Dataset]) -> QuerySet[Page]:
    documents = Document.objects.visible_to(user).filter(dataset__in=datasets)
    return Page.objects.filter(document__in=documents).order_by("pk")


def labelled(user: User, template: Template, datasets: Iterable[Dataset]) -> QuerySet[Page]:
    return field_labels.labelled_pages(template, visible_pages(user, datasets))


def with_labels(template: Template, pages: QuerySet[Page]) -> Iterator[tuple[Page, FieldLabel]]:
    ids = list(pages.values_list("pk", flat=True))
    for start in range(0, len(ids), AT_A_TIME):
        some = ids[start : start + AT_A_TIME]
        labels = field_labels.labels_of(template, some)
        rows = Page.objects.filter(pk__in=labels).select_related("document").order_by("pk")
        yield from ((page, labels[page.pk]) for page in rows)


def example_of(page: Page, label: FieldLabel) -> LabelledDocument:
    return LabelledDocument([field_labels.read_page(page)], label.values)

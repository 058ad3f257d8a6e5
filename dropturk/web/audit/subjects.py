"""Names for what the log holds only as a kind and a number, and the way back from a name.

The name of a document or a scan is private, as its text is. It is shown only to an admin who may
see that file, but one who already knows the whole name may search by it.
"""

from collections import defaultdict
from collections.abc import Iterable

from django.apps import apps
from django.db.models import Model, Q, QuerySet

from dropturk.accounts.models import Pool, User
from dropturk.audit.models import Event
from dropturk.datasets.models import Dataset, Document
from dropturk.exports.models import Export
from dropturk.jobs.models import Job, Template
from dropturk.registry.models import OcrModel
from dropturk.scans.models import Scan

Subject = tuple[str, int]

NAMED: dict[str, type[Model]] = {
    str(model._meta.model_name): model
    for model in (User, Pool, Dataset, Job, Template, Export, OcrModel)
}
# Keys of an event's detail whose value is the id, or the ids, of this kind of row.
KINDS_IN_DETAIL = {
    "dataset": "dataset",
    "datasets": "dataset",
    "pool": "pool",
    "pools": "pool",
    "job": "job",
    "staff": "user",
    "managers": "user",
    "invited_by": "user",
    "model": "ocrmodel",
    "parent": "ocrmodel",
    "restored": "ocrmodel",
}


class Names:
    """Looks up all that a page of events names, in one query for each kind."""

    def __init__(self, viewer: User, events: Iterable[Event]) -> None:
        wanted: dict[str, set[int]] = defaultdict(set)
        for event in events:
            wanted[event.subject_type].add(event.subject_id)
            for key in event.detail.keys() & KINDS_IN_DETAIL:
                wanted[KINDS_IN_DETAIL[key]].update(_ids(event.detail[key]))
        self._kinds = {each._meta.model_name: each._meta.verbose_name for each in apps.get_models()}
        self._names = document_names(viewer, wanted["document"])
        for kind in wanted.keys() & NAMED:
            for pk, row in NAMED[kind]._default_manager.in_bulk(wanted[kind]).items():
                self._names[kind, pk] = str(row)

    def of(self, kind: str, pk: int) -> str:
        return self._names.get((kind, pk)) or f"{self._kinds.get(kind, kind)} {pk}"

    def subject(self, event: Event) -> str:
        """With its kind, where the name alone would not say what it is."""
        kind, name = event.subject_type, self.of(event.subject_type, event.subject_id)
        is_named = kind != "user" and kind in NAMED and (kind, event.subject_id) in self._names
        return f"{self._kinds[kind]} “{name}”" if is_named else name

    def detail(self, event: Event) -> dict[str, object]:
        return {
            key: [self.of(KINDS_IN_DETAIL[key], pk) for pk in _ids(value)]
            if key in KINDS_IN_DETAIL
            else value
            for key, value in event.detail.items()
        }


def _ids(value: object) -> list[int]:
    return [pk for pk in (value if isinstance(value, list) else [value]) if isinstance(pk, int)]


def document_names(viewer: User, ids: set[int]) -> dict[Subject, str]:
    """Each with its data set, which the log itself remembers for one that has been withdrawn."""
    if not ids:
        return {}
    visible = dict(Document.objects.visible_to(viewer).filter(pk__in=ids).values_list("pk", "name"))
    homes = dict(Document.objects.filter(pk__in=ids).values_list("pk", "dataset"))
    logged = Event.objects.filter(subject_type="document", subject_id__in=ids - homes.keys())
    for pk, detail in logged.filter(detail__has_key="dataset").values_list("subject_id", "detail"):
        homes[pk] = detail["dataset"]
    datasets = Dataset.objects.in_bulk(set(homes.values()))
    return {
        ("document", pk): f"{visible.get(pk, f'document {pk}')} in “{datasets[home]}”"
        for pk, home in homes.items()
        if home in datasets
    }


def named_in_part(viewer: User, word: str) -> Q:
    """The events whose subject has this word in its name, or lies in a data set that does."""
    found = Q()
    for kind, model in NAMED.items():
        rows = model._default_manager.filter(name__icontains=word)
        found |= about_any(kind, rows)
    datasets = Dataset.objects.filter(name__icontains=word)
    visible = Document.objects.visible_to(viewer).filter(name__icontains=word)
    documents = Document.objects.filter(Q(dataset__in=datasets) | Q(pk__in=visible))
    ids = list(datasets.values_list("pk", flat=True))
    logged = Event.objects.filter(subject_type="document", detail__dataset__in=ids)
    in_them = Q(subject_id__in=documents.values("pk")) | Q(
        subject_id__in=logged.values("subject_id")
    )
    return found | (Q(subject_type="document") & in_them)


def named_in_full(name: str) -> Q:
    """The events about the documents and scans whose whole file name this is."""
    documents, scans = (model.objects.filter(name__iexact=name) for model in (Document, Scan))
    return about_any("document", documents) | about_any("scan", scans)


def about_any(kind: str, rows: QuerySet) -> Q:
    """The kind comes first, or SQLite looks every event's number up among these rows."""
    return Q(subject_type=kind) & Q(subject_id__in=rows.values("pk"))

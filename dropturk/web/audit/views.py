import json
from collections.abc import Iterator

from django.db.models import Max, Min, Q
from django.db.models.functions import Coalesce
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from dropturk.accounts.models import Role, User
from dropturk.audit import audited
from dropturk.audit.actions import record
from dropturk.audit.models import Event
from dropturk.base.batches import batched
from dropturk.base.errors import Refused
from dropturk.datasets.models import Dataset, Document
from dropturk.web.access import Request, requires
from dropturk.web.audit.forms import SearchForm
from dropturk.web.audit.subjects import Names, document_names
from dropturk.web.downloads import csv_download
from dropturk.web.paging import paginate, paginate_roughly

COLUMNS = [
    "id",
    "at",
    "actor",
    "action",
    "subject_type",
    "subject_id",
    "detail",
    "subject",
    "last_at",
]
CSV_BATCH = 500


@requires(Role.ADMIN)
def log(request: Request) -> HttpResponse:
    form = SearchForm(request.GET)
    page = paginate_roughly(request, form.events(request.user).select_related("actor"), 100)
    names = Names(request.user, page)
    rows = [(event, names.subject(event), names.detail(event)) for event in page]
    return render(request, "audit/log.html", {"form": form, "page": page, "rows": rows})


@requires(Role.ADMIN)
def export(request: Request) -> HttpResponseBase:
    form = SearchForm(request.GET)
    if not form.is_valid():
        raise Refused("Correct the search before you export it.")
    record(request.user, audited.EXPORTED_LOG, request.user)
    return csv_download("audit-log.csv", COLUMNS, csv_rows(request.user, form))


def csv_rows(viewer: User, form: SearchForm) -> Iterator[list[object]]:
    events = form.events(viewer).select_related("actor").iterator(CSV_BATCH)
    for batch in batched(events, CSV_BATCH):
        names = Names(viewer, batch)
        for event in batch:
            yield [
                event.pk,
                event.at.isoformat(),
                event.actor.email,
                event.action,
                event.subject_type,
                event.subject_id,
                json.dumps(event.detail, ensure_ascii=False),
                names.of(event.subject_type, event.subject_id),
                event.last_at.isoformat() if event.last_at else "",
            ]


@requires(Role.ADMIN, Role.MANAGER)
def seen_by(request: Request, document: int) -> HttpResponse:
    """An admin may ask about any document, even a withdrawn one, and learns nothing of its text."""
    documents = Document.objects.filter(pk=document)
    events = Event.objects.about("document", document)
    if request.user.has_role(Role.ADMIN):
        is_known = events.exists() or documents.exists()
    else:
        is_known = documents.filter(dataset__in=Dataset.objects.given_to(request.user)).exists()
    if not is_known:
        raise Http404
    sightings = (
        events.sightings()
        .values("actor__name", "actor__email", "actor__is_outside", "action")
        .annotate(
            first=Min("at"),
            last=Max(Coalesce("last_at", "at")),
            # Version 0.1 kept only the first sighting of each hour.
            last_inexact=Max("at", filter=Q(last_at=None, hour__isnull=False)),
        )
        .order_by("-last")
    )
    names = document_names(request.user, {document})
    context = {
        "number": document,
        "name": names.get(("document", document), f"document {document}"),
        "is_withdrawn": not documents.current().exists(),
        "page": paginate(request, sightings),
    }
    return render(request, "audit/seen_by.html", context)

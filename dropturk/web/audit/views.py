import json
from collections.abc import Iterator

from django.apps import apps
from django.db.models import Max, Min
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from dropturk.accounts.models import Role, User
from dropturk.audit import audited
from dropturk.audit.actions import record
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.models import Dataset, Document
from dropturk.web.access import Request, requires
from dropturk.web.audit.forms import SearchForm
from dropturk.web.downloads import csv_download
from dropturk.web.paging import paginate

COLUMNS = ["id", "at", "actor", "action", "subject_type", "subject_id", "detail"]


@requires(Role.ADMIN)
def log(request: Request) -> HttpResponse:
    form = SearchForm(request.GET)
    page = paginate(request, form.events(), per_page=100)
    context = {"form": form, "page": page, "rows": list(in_words(list(page)))}
    return render(request, "audit/log.html", context)


def in_words(events: list[Event]) -> Iterator[tuple[Event, User, object]]:
    """Each with its actor and its subject: a person by name, anything else by kind and number."""
    subjects = {event.subject_id for event in events if event.subject_type == "user"}
    people = User.objects.in_bulk(subjects | {event.actor_id for event in events})
    kinds = {model._meta.model_name: model._meta.verbose_name for model in apps.get_models()}
    for event in events:
        kind, number = event.subject_type, event.subject_id
        person = people.get(number) if kind == "user" else None
        yield event, people[event.actor_id], person or f"{kinds.get(kind, kind)} {number}"


@requires(Role.ADMIN)
def export(request: Request) -> HttpResponseBase:
    form = SearchForm(request.GET)
    if not form.is_valid():
        raise Refused("Correct the search before you export it.")
    record(request.user, audited.EXPORTED_LOG, request.user)
    events = form.events().values_list(*(c.replace("actor", "actor__email") for c in COLUMNS))
    rows = (
        [pk, at.isoformat(), *cells, json.dumps(detail, ensure_ascii=False)]
        for pk, at, *cells, detail in events.iterator()
    )
    return csv_download("audit-log.csv", COLUMNS, rows)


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
        .annotate(first=Min("at"), last=Max("at"))
        .order_by("-last")
    )
    context = {
        "number": document,
        "is_withdrawn": not documents.exists(),
        "page": paginate(request, sightings),
    }
    return render(request, "audit/seen_by.html", context)

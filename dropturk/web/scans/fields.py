"""A scan's fields: showing them, correcting them, and downloading those of many scans."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.scans import field_tables, field_values
from dropturk.scans.field_values import is_doubtful
from dropturk.scans.models import Scan, ScanPage
from dropturk.web.access import Request, requires
from dropturk.web.fields.editing import Row, edited, editor
from dropturk.web.paging import paginate
from dropturk.web.scans.forms import FindAgainForm
from dropturk.web.scans.selection import chosen_scans
from ocr_bridge.fields.records import Entry
from ocr_bridge.fields.schema import USUAL, Value

COLUMNS_IN_A_LIST = 3
# These lead a list's columns where a template has them.
FAVOURITES = ("vendor", "date", "total")


@dataclass(frozen=True)
class Shown:
    """An entry, as `scans/_value.html` draws it."""

    text: str
    # Why it is in doubt, if it is.
    doubt: str = ""


def shown(entry: Entry) -> Shown:
    if not is_doubtful(entry):
        return Shown(entry.value or entry.text)
    if entry.value is None:
        return Shown(entry.text, "It cannot be read as its type")
    if entry.ambiguous:
        return Shown(entry.value, "Ambiguous: day and month could be swapped")
    return Shown(entry.value, f"Doubtful: {entry.confidence:.0%} sure")


def card(scan: Scan) -> dict[str, Any]:
    """The context of `scans/_fields.html`."""
    record = field_values.record_for(scan)
    groups = [
        (
            name.replace("_", " "),
            [column.name for column in columns],
            [
                [c.name in item and shown(item[c.name]) for c in columns]
                for item in record.groups[name]
            ],
        )
        for name, columns in record.schema.groups.items()
    ]
    # The rules know four fields. Of the others, "Not found" would claim that they were looked for.
    sought = record.entries if scan.field_model_id else USUAL.names
    entries = {
        name: list(map(shown, found))
        for name, found in record.entries.items()
        if found or name in sought
    }
    return {"entries": entries, "groups": groups}


def table(scans: Iterable[Scan]) -> dict[str, Any]:
    """The context of `scans/_table.html`: the newest template's first few single fields."""
    scans = list(scans)
    newest = max((scan for scan in scans if scan.pdf), key=lambda scan: scan.pk, default=Scan())
    singles = [field.name for field in field_values.schema_of(newest).fields if field.is_single]
    chosen = sorted(singles, key=lambda name: name not in FAVOURITES)[:COLUMNS_IN_A_LIST]
    rows = []
    for scan in scans:
        record = field_values.record_for(scan)
        cells = [list(map(shown, record.entries.get(name, []))) for name in chosen]
        rows.append((scan, cells, sum(map(is_doubtful, record.all_entries()))))
    return {
        "columns": chosen,
        "rows": rows,
        # The choice is offered once a scan has been read, so that it can begin at that scan's.
        "field_templates": field_values.templates() if newest.pk else [],
        "template_in_use": newest.field_template.name if newest.field_template else "",
    }


@requires(Role.SCAN_USER)
def correct(request: Request, scan: int) -> HttpResponse:
    found = get_object_or_404(Scan.objects.visible_to(request.user).exclude(pdf=""), pk=scan)
    pages = paginate(request, found.pages.order_by("number"), per_page=1)
    number, schema = pages[0].number, field_values.schema_of(found)
    if request.method == "POST":
        field_values.correct(request.user, found, _changes(request, found, pages[0]))
        restored = "restore" in request.POST
        messages.success(request, "Your corrections are gone." if restored else "Saved.")
        return redirect(reverse("scans:detail", args=[scan], query={"page": number}))
    entries = field_values.record_for(found).all_entries()
    rows = [
        Row(line, is_doubtful(entry), note=f"Taken as {entry.value}." * entry.ambiguous)
        for entry in entries
        for line in entry.lines
        if line.page == number
    ]
    context = {"scan": found, "pages": pages, "page": pages[0], **editor(schema, rows, number)}
    return render(request, "scans/fields.html", context)


def _changes(request: Request, scan: Scan, page: ScanPage) -> dict[str, list[Value] | None]:
    """The form has one page's values, so a changed field keeps those of the other pages."""
    schema = field_values.schema_of(scan)
    if "restore" in request.POST:
        return dict.fromkeys(schema.names)
    pairs = edited(request.POST, schema, page.reading)
    changed = {after.field for before, after in pairs if before.text != after.text}
    entries = field_values.record_for(scan).all_entries()
    values = [line for entry in entries for line in entry.lines if line.page != page.number]
    values += [after for _, after in pairs]
    return {
        name: [value for value in values if value.field == name]
        for name in {*changed, *(schema.names if "checked" in request.POST else ())}
    }


@require_POST
@requires(Role.SCAN_USER)
def find_again(request: Request) -> HttpResponse:
    form = FindAgainForm(request.POST)
    if not form.is_valid():
        raise Refused("That template is no longer on offer. Choose again.")
    scans = chosen_scans(request, request.POST).only("owner")
    count = field_values.find_again(request.user, scans, form.cleaned_data["template"])
    messages.success(request, f"Looking for the fields of {count:,} scan{pluralize(count)}.")
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})


@requires(Role.SCAN_USER)
def download(request: Request, form: str) -> HttpResponseBase:
    return field_tables.download(chosen_scans(request, request.GET), form)

"""A scan's fields: finding them, the owner's corrections over them, and what a donation gets."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.text import UNREAD_CHARACTER, transcription
from dropturk.datasets.models import Origin
from dropturk.field_models.models import ScanTemplate
from dropturk.field_models.serving import find_in_shadow, find_values, model_for_scan
from dropturk.jobs import field_labels
from dropturk.jobs.models import FieldDecision, Template
from dropturk.scans import audited
from dropturk.scans.actions import require_owner
from dropturk.scans.models import Scan
from ocr_bridge.fields import Field
from ocr_bridge.fields.alignment import with_a_place
from ocr_bridge.fields.extractor import value_of_rule
from ocr_bridge.fields.records import Entry, Record, record_of
from ocr_bridge.fields.schema import USUAL, Schema, Value
from ocr_bridge.fields.scoring import SURE
from ocr_bridge.page import Page


def templates() -> QuerySet[Template]:
    """Those whose fields a scan can be given."""
    on_offer = Template.objects.newest().filter(schema__isnull=False, is_archived=False)
    return on_offer.order_by("name")


def find(scan: Scan, pages: Sequence[Page]) -> dict[str, Any]:
    """The new values of the scan's columns. A new scan takes the site's choice of template."""
    name = scan.field_template and scan.field_template.name
    if is_new := not scan.pdf:
        name = ScanTemplate.objects.values_list("template_name", flat=True).first()
    if not (template := Template.objects.newest().filter(name=name).first() if name else None):
        return {"field_template": None, "field_model": None, "field_values": None}
    model = model_for_scan(template.name, scan.pk)
    values = find_values(model, template.field_schema, pages)
    if is_new:
        find_in_shadow(template.name, template.field_schema, pages, values)
    stored = msgspec.to_builtins(values)
    return {"field_template": template, "field_model": model, "field_values": stored}


def schema_of(scan: Scan) -> Schema:
    return scan.field_template.field_schema if scan.field_template else USUAL


def values_of(scan: Scan) -> list[Value]:
    """What was found, except in the fields that the owner has corrected."""
    schema, corrections = schema_of(scan), scan.field_corrections or {}
    if scan.field_template_id:
        found = msgspec.convert(scan.field_values or [], list[Value])
    else:
        by_rule = msgspec.convert(scan.fields, dict[str, Field | None])
        found = [value_of_rule(f, rule) for f in schema.fields if (rule := by_rule.get(f.name))]
    corrected = (msgspec.convert(corrections.get(name, []), list[Value]) for name in schema.names)
    kept = [value for value in found if value.field not in corrections]
    return [*kept, *(value for values in corrected for value in values)]


def record_for(scan: Scan) -> Record:
    return record_of(schema_of(scan), values_of(scan), day_first=settings.DAY_FIRST)


def is_doubtful(entry: Entry) -> bool:
    """Only what the owner has corrected or checked has a confidence of 1."""
    is_unclear = entry.value is None or entry.ambiguous
    return entry.confidence < (1 if is_unclear else SURE)


def usual_fields(scan: Scan) -> dict[str, Any]:
    """`Scan.fields`, with what a field model or the owner has said of those four in their place."""
    overruled = scan.fields.keys() & (scan.field_corrections or {})
    if scan.field_model_id:
        overruled = scan.fields.keys()
    entries = record_for(scan).entries if overruled else {}
    return scan.fields | {
        name: entries[name][0].as_field() if entries[name] else None
        for name in entries.keys() & overruled
    }


@transaction.atomic
def correct(actor: User, scan: Scan, changes: Mapping[str, Sequence[Value] | None]) -> None:
    """Set all the values of some fields. None in their place takes a field's correction back."""
    require_owner(actor, scan)
    scan.refresh_from_db(from_queryset=Scan.objects.select_for_update())
    if not scan.pdf:
        raise Refused("A scan's fields can be corrected once it has been read.")
    schema, corrections = schema_of(scan), dict(scan.field_corrections or {})
    for name, values in changes.items():
        if not schema.get(name):
            raise Refused(f"This scan has no field “{name}”.")
        if values is None:
            corrections.pop(name, None)
        else:
            # Through JSON, so that it compares equal to what the database gives back.
            corrections[name] = json.loads(msgspec.json.encode(_checked(scan, name, values)))
    if corrections == (scan.field_corrections or {}):
        return
    scan.field_corrections = corrections
    scan.save(update_fields=["field_corrections"])
    record(actor, audited.CORRECTED_SCAN, scan, fields=len(changes))
    share_with_donation(scan)


def _checked(scan: Scan, name: str, values: Sequence[Value]) -> list[Value]:
    if len(values) > field_labels.MAX_VALUES:
        raise Refused(f"A field may have at most {field_labels.MAX_VALUES:,} values.")
    sizes = {n: (w, h) for n, w, h in scan.pages.values_list("number", "width", "height")}
    result: list[Value] = []
    for given in values:
        if not (text := transcription(given.text)):
            continue
        if given.page not in sizes:
            raise Refused(f"This scan has no page {given.page}.")
        box = field_labels.box_within(given, sizes[given.page])
        value = Value(name, text, box, given.page, row=given.row)
        if not value.box or not value.row:
            value = with_a_place(
                value, scan.pages.get(number=value.page).reading, [*values, *result]
            )
        result.append(value)
    return result


@transaction.atomic
def find_again(actor: User, scans: Iterable[Scan], template: Template | None) -> int:
    """Give read scans these fields, with today's model. Corrections stay. Says how many."""
    count = 0
    for scan in scans:
        require_owner(actor, scan)
        if (
            Scan.objects.filter(pk=scan.pk)
            .exclude(pdf="")
            .update(field_template=template, field_values=None, field_model=None)
        ):
            scan.restart()
            count += 1
    return count


@transaction.atomic
def share_with_donation(scan: Scan) -> None:
    """Pass the owner's corrections on to the pages of the scan's donation.

    They become a label once the owner has checked every field. Until then they only fill in the
    page for whoever labels it, since a value that nobody looked for would be learnt as absent.
    """
    if not (donation := scan.donation):
        return
    scan.refresh_from_db(from_queryset=Scan.objects.select_for_update())
    pages = {page.number: page for page in donation.document.pages.all()}
    FieldDecision.objects.filter(page__in=pages.values(), words__isnull=False).delete()
    if not (template := scan.field_template):
        return
    corrections = scan.field_corrections or {}
    # The owner may keep a value with an unread character, but that field is not fit to learn from.
    values = values_of(scan)
    checked = corrections.keys() - {v.field for v in values if UNREAD_CHARACTER in v.text}
    is_checked = set(template.field_schema.names) <= checked
    corrected = [value for value in values if value.field in checked]
    FieldDecision.objects.bulk_create(
        FieldDecision(
            page=pages[source.number],
            template=template,
            values=field_labels.stored(v for v in corrected if v.page == source.number),
            origin=Origin.SUGGESTED if is_checked else Origin.MODEL,
            words=source.words,
        )
        for source in scan.pages.filter(number__in=pages)
    )

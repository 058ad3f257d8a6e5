"""Reading a page's field label, which is stored nowhere but follows from decisions and tasks.

The newest decision of a reviewer or an import stands. Without one, what people agreed on in a job
stands, and without that a donor's corrections. A label counts for a template only if it was given
under a version that had all of that template's fields, since a field that nobody was asked about
would otherwise be taken for absent.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db.models import Exists, OuterRef, Q, QuerySet

from dropturk.base.errors import Refused
from dropturk.base.text import UNREAD_CHARACTER, transcription
from dropturk.datasets.models import Crop, Origin, Page, Split
from dropturk.jobs.models import Decision, FieldDecision, Task, Template
from ocr_bridge.fields.alignment import with_a_place
from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.page import Box, Word
from ocr_bridge.page import Page as ReadPage

MAX_VALUES = 2000


@dataclass(frozen=True)
class FieldLabel:
    values: list[Value]
    origin: str
    # The version of the template that it was given under.
    template_id: int
    decision: FieldDecision | None = None

    @property
    def is_gold(self) -> bool:
        return bool(self.decision and self.decision.is_gold)


def values_in(stored: object) -> list[Value]:
    """From a decision's or an answer's JSON, or from the text of a task's result."""
    try:
        if isinstance(stored, str):
            return msgspec.json.decode(stored, type=list[Value])
        return msgspec.convert(stored, list[Value])
    except msgspec.MsgspecError as fault:
        raise Refused(f"These are not a page's values: {fault}") from None


def stored(values: Iterable[Value]) -> list[dict[str, Any]]:
    return [{"field": v.field, "text": v.text, "box": v.box and list(v.box)} for v in values]


def checked(schema: Schema, values: Sequence[Value], size: tuple[int, int]) -> list[Value]:
    """As they will be stored for a page of this size. One with no text is left out."""
    if len(values) > MAX_VALUES:
        raise Refused(f"A page may have at most {MAX_VALUES:,} values.")
    result = []
    for value in values:
        if not schema.get(value.field):
            raise Refused(f"The template has no field “{value.field}”.")
        box = box_within(value, size)
        if UNREAD_CHARACTER in value.text:
            raise Refused(
                f"A value of “{value.field}” has “{UNREAD_CHARACTER}”, which stands for a "
                "character that could not be read. Type the real one."
            )
        if text := transcription(value.text):
            result.append(Value(value.field, text, box))
    return result


def box_within(value: Value, size: tuple[int, int]) -> Box | None:
    """The part of its box that is on a page of this size."""
    if not (box := value.box):
        return None
    left, top = max(box[0], 0), max(box[1], 0)
    right, bottom = min(box[2], size[0]), min(box[3], size[1])
    if right < left or bottom < top:
        raise Refused(f"The box of a value of “{value.field}” is not on the page.")
    return left, top, right, bottom


def with_places(read: ReadPage, values: Sequence[Value]) -> list[Value]:
    """A value that a reviewer typed gets the box of the first free place that has its text."""
    placed: list[Value] = []
    for value in values:
        placed.append(value if value.box else with_a_place(value, read, [*values, *placed]))
    return placed


def covering_versions(template: Template) -> list[int]:
    names = set(template.field_schema.names)
    versions = Template.objects.filter(name=template.name).only("schema")
    return [each.pk for each in versions if names <= set(each.field_schema.names)]


def trusted_decisions(template: Template) -> QuerySet[FieldDecision]:
    versions = covering_versions(template)
    return FieldDecision.objects.filter(template__in=versions, origin__in=Decision.TRUSTED_ORIGINS)


def standing_decisions(template: Template) -> QuerySet[FieldDecision]:
    """The newest trusted decision on each page."""
    trusted = trusted_decisions(template)
    return trusted.filter(~Exists(trusted.filter(page=OuterRef("page"), pk__gt=OuterRef("pk"))))


def _agreed(versions: Collection[int]) -> QuerySet[Task]:
    return Task.objects.filter(job__template__in=versions, closed_by=Task.Closer.PEOPLE)


def is_settled(template: Template) -> Q:
    """For a query on pages: people, a reviewer or an import have labelled it."""
    decided = trusted_decisions(template).filter(page=OuterRef("pk"))
    agreed = _agreed(covering_versions(template)).filter(page=OuterRef("pk"))
    return Q(Exists(decided)) | Q(Exists(agreed))


def labelled_pages(template: Template, pages: QuerySet[Page]) -> QuerySet[Page]:
    """A donor saw the model's values, so their page cannot be used to test a model."""
    corrected = FieldDecision.objects.filter(
        page=OuterRef("pk"), template__in=covering_versions(template), origin=Origin.SUGGESTED
    )
    return pages.filter(is_settled(template) | Q(Exists(corrected), split=Split.TRAIN))


def labels_of(
    template: Template, pages: Collection[int], versions: Collection[int] | None = None
) -> dict[int, FieldLabel]:
    """By page. `versions` are those whose labels count, if not the covering ones."""
    versions = covering_versions(template) if versions is None else versions
    names = set(template.field_schema.names)

    def own(source: object) -> list[Value]:
        return [value for value in values_in(source) if value.field in names]

    decisions = FieldDecision.objects.filter(page__in=pages, template__in=versions)
    by_donors: dict[int, FieldLabel] = {}
    trusted: dict[int, FieldLabel] = {}
    for each in decisions.exclude(origin=Origin.MODEL).defer("words").order_by("pk"):
        label = FieldLabel(own(each.values), each.origin, each.template_id, each)
        (trusted if each.is_trusted else by_donors)[each.page_id] = label
    results = _agreed(versions).filter(page__in=pages).order_by("pk")
    agreed = {
        page: FieldLabel(own(text), origin, version)
        for page, text, origin, version in results.values_list(
            "page", "text", "origin", "job__template"
        )
    }
    return by_donors | agreed | trusted


def has_all_its_words() -> Q:
    """For a query on pages. A donation has no file, and brings its words only with its fields."""
    brought = FieldDecision.objects.filter(page=OuterRef("pk"), words__isnull=False)
    return ~Q(document__file="") | Q(Exists(brought))


def read_page(page: Page, hidden: Collection[int] = ()) -> ReadPage:
    """The page as a model read it. The crops in `hidden` give no word."""
    brought = page.field_decisions.filter(words__isnull=False).values_list("words", flat=True)
    if words := brought.last():
        return ReadPage(page.width, page.height, msgspec.convert(words, tuple[Word, ...]))
    crops = page.crops.current().exclude(pk__in=hidden).select_related("label")
    found = map(_word, crops.order_by("line", "position", "pk"))
    return ReadPage(page.width, page.height, tuple(word for word in found if word.text))


def _word(crop: Crop) -> Word:
    """A box that a person drew has no reading, so its label stands in."""
    a, b, c, d = map(tuple, crop.quad or ())
    label = getattr(crop, "label", None)
    if label and not crop.read_by_id:
        return Word(label.text, (a, b, c, d), 1.0, crop.line)
    return Word(crop.reading, (a, b, c, d), crop.confidence, crop.line)

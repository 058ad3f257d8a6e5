"""A page that is already read, on which people pick out the values of a template's fields."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from dropturk.accounts.privacy import barrier
from dropturk.base.errors import Refused
from dropturk.base.text import UNREAD_CHARACTER
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Origin, Page, Split
from dropturk.field_models.serving import find_values, model_at
from dropturk.jobs import field_labels
from dropturk.jobs.kinds import samples
from dropturk.jobs.kinds.page import page_of
from dropturk.jobs.kinds.protocol import Item, Kind, Reply
from dropturk.jobs.kinds.verify import chance, spoil
from dropturk.jobs.models import Answer, Job, Lease, Task, Template
from dropturk.registry.models import OcrModel, Stage
from ocr_bridge.fields.schema import Value
from ocr_bridge.fields.tokens import tokens_of
from ocr_bridge.page import Page as ReadPage

# A page has many values, so its lease records only that they were shown. If one of them was made
# wrong on purpose, the lease holds that one instead, as JSON.
VALUES_SHOWN = "(the model's values)"
# Mending a doubtful value is quicker than picking it, so less is left out than in a scan.
WORTH_SUGGESTING = 0.2


class Fields(Kind):
    label = "Fields"
    summary = "Pick out the values of your own fields, such as a total or line items, on a page."
    unit = "page"
    hand = 2
    flags = ()
    settings = ("schema", "shows_suggestion")
    is_about_pages = True
    gives_values = True
    most_milliseconds = 1_800_000

    def suggest(self, job: Job, leases: Sequence[Lease]) -> None:
        for lease in leases:
            if job.template.shows_suggestion and page_of(lease).split != Split.TEST:
                lease.suggestion = VALUES_SHOWN

    def present(self, job: Job, leases: Sequence[Lease]) -> list[Item]:
        items = []
        for lease in leases:
            page = page_of(lease)
            read = field_labels.read_page(page, _hidden_crops(job, page))
            values = _suggestions(job, lease, read) if lease.suggestion else []
            if planted := _planted_in(lease):
                place = planted.field, planted.box
                values = [planted if (v.field, v.box) == place else v for v in values]
            with page.image.open("rb") as image:
                items.append({"lease": lease.pk, **_item(data_url(image.read()), read, values)})
        return items

    def samples(self, template: Template) -> list[Item]:
        words = tuple(sample.word for sample in samples.words())
        read = ReadPage(*samples.PAGE_SIZE, words)
        values = find_values(None, template.field_schema, [read])
        image = samples.drawing(words, 0, 0, *samples.PAGE_SIZE)
        return [_item(image, read, values if template.shows_suggestion else [])]

    def clean(self, template: Template, reply: Reply) -> Reply:
        if reply.text or reply.flag or not reply.detail:
            raise Refused("A page is answered with its values.")
        lease = Lease.objects.filter(pk=reply.lease).select_related("task__page").first()
        size = (page_of(lease).width, page_of(lease).height) if lease else samples.PAGE_SIZE
        given = field_labels.values_in(reply.detail.get("values"))
        values = field_labels.checked(template.field_schema, given, size)
        # As with a word, an answer that lets a planted mistake stand has it as its text.
        text = lease.suggestion if lease and _lets_plant_stand(lease, values) else ""
        return replace(reply, text=text, detail={"values": field_labels.stored(values)})


def wrong_suggestion(job: Job, lease: Lease, least_confidence: float) -> str | None:
    """One of the values that the lease will show, made wrong. None if no value is fit for it."""
    page = page_of(lease)
    read = field_labels.read_page(page, _hidden_crops(job, page))
    values = _suggestions(job, lease, read)
    # The wrong text must not be one that a careful person could give for another line.
    on_page = " ".join([*(word.text for word in read.words), *(value.text for value in values)])
    spoilt = [
        msgspec.structs.replace(value, text=wrong)
        for value in values
        if value.box and value.confidence >= least_confidence
        if (wrong := spoil(value.text)) not in on_page
    ]
    return msgspec.json.encode(chance.choice(spoilt)).decode() if spoilt else None


def _planted_in(lease: Lease) -> Value | None:
    return msgspec.json.decode(lease.suggestion, type=Value) if lease.is_planted else None


def _lets_plant_stand(lease: Lease, values: Sequence[Value]) -> bool:
    planted = _planted_in(lease)
    return any(planted and (v.field, v.text) == (planted.field, planted.text) for v in values)


def values_of(answer: Answer) -> list[Value]:
    return field_labels.values_in((answer.detail or {}).get("values", []))


def _item(image: str, read: ReadPage, values: Sequence[Value]) -> Item:
    return {
        "image": image,
        "width": read.width,
        "height": read.height,
        "words": [
            {"text": t.text, "box": t.box, "row": t.row, "cell": t.cell, "glued": t.glued}
            for t in tokens_of(read)
        ],
        "values": [
            {"field": v.field, "text": v.text, "box": v.box, "confidence": v.confidence}
            for v in values
        ],
    }


def _hidden_crops(job: Job, page: Page) -> list[int]:
    """A private model's readings are not shown to an outside crowd."""
    if not job.is_outside:
        return []
    readers = OcrModel.objects.filter(pk__in=page.crops.values("read_by"))
    private = [model for model in readers if barrier(model.privacy, pool=job.pool)]
    return list(page.crops.filter(read_by__in=private).values_list("pk", flat=True))


def _suggestions(job: Job, lease: Lease, read: ReadPage) -> list[Value]:
    """What a donor or an earlier version's label says, and the model's values for the rest."""
    template, page = job.template, page_of(lease)
    model = model_at(template.name, Stage.LIVE)
    if model and job.is_outside and barrier(model.privacy, pool=job.pool):
        model = None
    found = find_values(model, template.field_schema, [read], WORTH_SUGGESTING)
    # One key would accept such a value, and it is never what the page says.
    found = [value for value in found if UNREAD_CHARACTER not in value.text]
    if lease.task.state == Task.State.GOLD:  # Its label is the very thing that is asked.
        return found
    versions = Template.objects.filter(name=template.name).in_bulk()
    if earlier := field_labels.labels_of(template, [page.pk], list(versions)).get(page.pk):
        known, answered = earlier.values, versions[earlier.template_id].field_schema.names
    else:
        draft = page.field_decisions.filter(template__in=list(versions), origin=Origin.MODEL).last()
        known = field_labels.values_in(draft.values) if draft else []
        known = [value for value in known if template.field_schema.get(value.field)]
        answered = [value.field for value in known]
    return [*known, *(value for value in found if value.field not in answered)]

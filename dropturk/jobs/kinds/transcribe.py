"""Type what one crop says, or flag it. The other kinds that ask about a crop build on this."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from dropturk.accounts.privacy import barrier
from dropturk.base.text import UNREAD_CHARACTER
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Crop, Page
from dropturk.jobs.kinds import samples
from dropturk.jobs.kinds.protocol import Item, Kind, Reply
from dropturk.jobs.kinds.rules import clean_detail, clean_word
from dropturk.jobs.models import Job, Lease, Task, Template
from dropturk.jobs.queries import pixels_of
from dropturk.registry.models import OcrModel

# How many words of the surrounding line are shown on each side.
NEIGHBOURS = 3

T = TypeVar("T")


class Transcribe(Kind):
    label = "Transcribe"
    summary = "Type one word or line at a time, or flag it."
    settings: Sequence[str] = (
        "allowed_characters",
        "pattern",
        "palette",
        "shows_suggestion",
        "shows_context",
        "shows_page",
    )

    def suggests(self, template: Template) -> bool:
        return template.shows_suggestion

    def suggest(self, job: Job, leases: Sequence[Lease]) -> None:
        if self.suggests(job.template):
            readings = readings_to_show(job, map(crop_of, leases))
            for lease in leases:
                lease.suggestion = readings.get(crop_of(lease).pk, "")

    def present(self, job: Job, leases: Sequence[Lease]) -> list[Item]:
        crops = [crop_of(lease) for lease in leases]
        beside = neighbours(job, crops) if job.template.shows_context else {}
        wanted = {crop.pk for crop in crops}.union(*(a + b for a, b in beside.values()))
        images = {pk: data_url(data) for pk, data in pixels_of(wanted)}
        items = []
        for lease, crop in zip(leases, crops, strict=True):
            item = {"lease": lease.pk, "image": images[crop.pk], "suggestion": lease.suggestion}
            for side, pks in zip(("before", "after"), beside.get(crop.pk, ()), strict=False):
                item[side] = [images[pk] for pk in pks]
            items.append(item)
        if job.shows_page:
            add_pages(items, crops)
        return items

    def samples(self, template: Template) -> list[Item]:
        words = samples.words()
        items = []
        for sample in words:
            reading = sample.reading if self.suggests(template) else ""
            item: Item = {"image": sample.image, "suggestion": reading}
            if template.shows_context:
                line = [other.image for other in words if other.word.line == sample.word.line]
                item["before"], item["after"] = sides(line, sample.image)
            if template.shows_page:
                width, height = samples.PAGE_SIZE
                image = samples.drawing([each.word for each in words], 0, 0, width, height)
                size = {"width": width, "height": height, "quad": sample.word.quad}
                item["page"] = {"key": "sample", "image": image, **size}
            items.append(item)
        return items

    def clean(self, template: Template, reply: Reply) -> Reply:
        text = clean_word(template, reply.text, reply.flag)
        return replace(reply, text=text, detail=clean_detail(reply.flag, reply.detail))


def crop_of(lease: Lease) -> Crop:
    assert lease.task.crop
    return lease.task.crop


def readings_to_show(job: Job, crops: Iterable[Crop]) -> dict[int, str]:
    """The test side gets no suggestion, and a private model makes none to an outside crowd.

    Nor is a reading shown that has a gap in it, where the model did not know a character.
    """
    read = [crop for crop in crops if crop.reading and crop.may_be_suggested]
    read = [crop for crop in read if UNREAD_CHARACTER not in crop.reading]
    if job.is_outside:
        models = OcrModel.objects.filter(
            pk__in={crop.read_by_id for crop in read if crop.read_by_id}
        )
        cleared = {model.pk for model in models if not barrier(model.privacy, pool=job.pool)}
        read = [crop for crop in read if crop.read_by_id in cleared]
    return {crop.pk: crop.reading for crop in read}


def add_pages(items: Sequence[Item], crops: Sequence[Crop]) -> None:
    """Add each crop's page. Its picture comes once, under a key that the other items share."""
    pages = Page.objects.in_bulk({crop.page_id for crop in crops if crop.page_id})
    keys: dict[int, object] = {}
    for item, crop in zip(items, crops, strict=True):
        if page := pages.get(crop.page_id):
            item["page"] = {"width": page.width, "height": page.height, "quad": crop.quad}
            if page.pk not in keys:
                with page.image.open("rb") as image:
                    item["page"]["image"] = data_url(image.read())
            item["page"]["key"] = keys.setdefault(page.pk, item["lease"])


def neighbours(job: Job, crops: Sequence[Crop]) -> dict[int, tuple[list[int], list[int]]]:
    """The crops to the left and right of each one, which show its line with no page decoded."""
    nearby = Crop.objects.current().filter(
        page__in={crop.page_id for crop in crops}, line__in={crop.line for crop in crops}
    )
    if job.is_outside:
        # Only words that were screened for this crowd, and not held back from it.
        screened = set(Task.State.values) - {Task.State.HELD, Task.State.CANCELLED}
        nearby = nearby.filter(tasks__job=job, tasks__state__in=screened)
        nearby = nearby.exclude(hold__is_released=False)
    lines = defaultdict(set)
    for other in nearby.only("page", "line", "quad"):
        if other.box:
            lines[other.page_id, other.line].add((other.box[0], other.pk))
    found = {}
    for crop in crops:
        if crop.box:
            left_to_right = sorted(lines[crop.page_id, crop.line] | {(crop.box[0], crop.pk)})
            found[crop.pk] = sides([pk for _, pk in left_to_right], crop.pk)
    return found


def sides(line: list[T], word: T) -> tuple[list[T], list[T]]:
    at = line.index(word)
    return line[:at][-NEIGHBOURS:], line[at + 1 :][:NEIGHBOURS]

"""A whole page: every word gets a box and a text, which is the truth end-to-end scores need."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import msgspec

from dropturk.base.errors import Refused
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Crop, Flag, Origin, Page
from dropturk.datasets.page_edits import EditedWord, check_boxes, outline
from dropturk.jobs.kinds import samples
from dropturk.jobs.kinds.protocol import SCRIPTS, Item, Kind, Reply
from dropturk.jobs.kinds.rules import clean_detail, clean_word
from dropturk.jobs.kinds.transcribe import readings_to_show
from dropturk.jobs.models import Answer, Decision, Job, Lease, Template

MAX_WORDS = 5000
# A page has many readings, so its lease records only that they were shown.
READINGS_SHOWN = "(the model's readings)"


class Edits(msgspec.Struct):
    words: Annotated[list[EditedWord], msgspec.Meta(max_length=MAX_WORDS)]


class WholePage(Kind):
    label = "Page"
    summary = "Type a whole page, and draw, move, split, merge or delete its boxes."
    unit = "page"
    hand = 2
    # A box that is blank, badly cut or misoriented is simply put right.
    flags = (Flag.NON_ENGLISH, Flag.UNREADABLE)
    settings = ("allowed_characters", "pattern", "shows_suggestion", "palette")
    is_about_pages = True
    is_voted = False
    most_milliseconds = 3_600_000

    def suggest(self, job: Job, leases: Sequence[Lease]) -> None:
        if job.template.shows_suggestion:
            for lease in leases:
                if readings_to_show(job, page_of(lease).crops.current()):
                    lease.suggestion = READINGS_SHOWN

    def present(self, job: Job, leases: Sequence[Lease]) -> list[Item]:
        return [self.present_page(job, lease) for lease in leases]

    def present_page(self, job: Job, lease: Lease) -> Item:
        page = page_of(lease)
        crops = list(page.crops.current().select_related("label").order_by("position", "pk"))
        readings = readings_to_show(job, crops) if lease.suggestion else {}
        with page.image.open("rb") as image:
            return {
                "lease": lease.pk,
                "image": data_url(image.read()),
                "width": page.width,
                "height": page.height,
                "words": [word_of(crop, readings.get(crop.pk, ""), job.template) for crop in crops],
            }

    def samples(self, template: Template) -> list[Item]:
        found = samples.words()
        width, height = samples.PAGE_SIZE
        image = samples.drawing([sample.word for sample in found], 0, 0, width, height)
        words = [
            {"quad": sample.word.quad, "text": sample.reading if template.shows_suggestion else ""}
            for sample in found
        ]
        return [{"image": image, "width": width, "height": height, "words": words}]

    def clean(self, template: Template, reply: Reply) -> Reply:
        if reply.text or reply.flag:
            raise Refused("A page is answered with its words.")
        words = []
        for number, word in enumerate(words_in(reply.detail), 1):
            try:
                text = clean_word(template, word.text, word.flag)
                detail = clean_detail(word.flag, {"script": word.script}) or {}
            except Refused as reason:
                raise Refused(f"Word {number}: {reason}") from None
            words.append(EditedWord(word.quad, text, word.flag, detail.get("script", "")))
        if size := Page.objects.filter(tasks__leases=reply.lease).values_list("width", "height"):
            check_boxes(words, *size[0])
        return replace(reply, detail={"words": msgspec.to_builtins(words)})

    def unused_part(self, answer: Answer) -> str:
        crops = Crop.objects.current().filter(
            page=answer.task.page_id, label__origin__in=Decision.TRUSTED_ORIGINS
        )
        settled = {outline(crop.quad or ()): crop.label for crop in crops.select_related("label")}
        retyped = sum(
            (word.text, word.flag) != (label.text, label.flag)
            for word in words_in(answer.detail)
            if (label := settled.get(outline(word.quad)))
        )
        if not retyped:
            return ""
        return f"The page is saved, but for {retyped:,} of its words that a reviewer has settled."


def page_of(lease: Lease) -> Page:
    assert lease.task.page
    return lease.task.page


def word_of(crop: Crop, reading: str, template: Template) -> Item:
    """A box as it starts out. What people have already agreed on need not be typed again."""
    label = getattr(crop, "label", None)
    if label is None or label.origin == Origin.MODEL:
        return {"quad": crop.quad, "text": reading}
    word: Item = {"quad": crop.quad, "text": label.text}
    if label.flag in template.flags:
        word |= {"flag": label.flag, "script": crop.script if crop.script in SCRIPTS else ""}
    # Typing over it would change nothing, which the typist is told beforehand.
    return word | {"reviewed": True} if label.origin in Decision.TRUSTED_ORIGINS else word


def words_in(detail: object) -> list[EditedWord]:
    try:
        return msgspec.convert(detail, Edits).words
    except msgspec.ValidationError as fault:
        raise Refused(f"These are not a page's words: {fault}") from None

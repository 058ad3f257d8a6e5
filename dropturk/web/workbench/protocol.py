"""The workbench's one request: it hands in answers, renews leases and asks for more.

Any part may be sent twice. Nothing here knows how the worker was identified.
"""

from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

import msgspec
from django.http import HttpResponse
from django.template.loader import render_to_string

from dropturk.accounts.models import User
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.jobs import dispatch
from dropturk.jobs.answers import submit
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Item, Reply
from dropturk.jobs.models import Job, Lease
from dropturk.jobs.reports.guidelines import briefing_for
from dropturk.jobs.workers import own_figures
from ocr_bridge.page import Quad

LIMIT = msgspec.Meta(max_length=100)
MAX_REVISION = 10_000
MAX_MILLISECONDS = 24 * 3_600_000
# Rendered HTML comes as a subclass of `str`, which msgspec does not know.
ENCODER = msgspec.json.Encoder(enc_hook=str.__str__)

Leases = Annotated[list[UUID], LIMIT]


class Question(msgspec.Struct):
    lease: UUID
    text: str
    # On a whole page, the corners of the word that it is about.
    quad: Quad | None = None


class Sync(msgspec.Struct, forbid_unknown_fields=True):
    # Whom the page was made for, in case another account has since signed in.
    worker: str = ""
    replies: Annotated[list[Reply], LIMIT] = []
    skip: Leases = []
    release: Leases = []
    renew: Leases = []
    # Leases with a half-typed answer, which a reloaded page wants shown again.
    resume: Leases = []
    want: Annotated[int, msgspec.Meta(ge=0)] = 0
    # No other tab is open, so any other lease of theirs was left by a browser that quit.
    reclaim: bool = False
    # The version of the guidelines on screen, or 0 for the template's own on a new page.
    guidelines: Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)] | None = None
    questions: Annotated[list[Question], LIMIT] = []
    # False in a request that only checks its access, which has no use for the person's figures.
    standing: bool = True


def parse(body: bytes) -> Sync:
    try:
        asked = msgspec.json.decode(body, type=Sync)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as fault:
        raise Refused(f"This is not a workbench request: {fault}") from None
    if not all(0 <= reply.revision <= MAX_REVISION for reply in asked.replies):
        raise Refused(f"A revision must be between 0 and {MAX_REVISION:,}.")
    # A tab left open for a month, or a clock set back, must not cost anyone their answer.
    asked.replies = [
        replace(reply, milliseconds=min(max(reply.milliseconds, 1), MAX_MILLISECONDS))
        for reply in asked.replies
    ]
    return asked


def respond(answer: dict[str, Any]) -> HttpResponse:
    return HttpResponse(ENCODER.encode(answer), content_type="application/json")


def exchange(worker: User, job: Job, asked: Sync) -> dict[str, Any]:
    receipts = submit(worker, job, asked.replies)
    if asked.skip:
        dispatch.release(worker, job, asked.skip, skip=True)
    if asked.release:
        dispatch.release(worker, job, asked.release)
    in_hand = asked.renew + asked.resume
    access = dispatch.access_to(job, worker) if in_hand or asked.want else None
    if asked.reclaim:
        dispatch.reclaim(worker, job, keeping=in_hand)
    if asked.resume:
        dispatch.retake(worker, job, asked.resume)
    held = dispatch.renew(worker, job, in_hand, access) if in_hand else []
    answer: dict[str, Any] = {
        "receipts": receipts,
        "held": held,
        "items": shown_again(worker, job, set(asked.resume).intersection(held)),
    }
    if asked.standing:
        answers, accuracy = own_figures(worker, job)
        answer["standing"] = {"answers": answers, "accuracy": accuracy}
    if asked.want:
        wanted = min(asked.want, KINDS[job.template.kind].hand)
        batch = dispatch.lease(worker, job, wanted, access=access)
        answer["items"] += batch.items
        answer |= {"supply": batch.supply, "message": batch.message}
    is_outdated = asked.guidelines is not None and (asked.guidelines or 1) != job.guidelines_version
    if is_outdated and access and not (access.refusal or access.barred_because):
        answer["guidelines"] = revised_guidelines(worker, job, asked.guidelines or 0)
    return answer


def revised_guidelines(worker: User, job: Job, on_screen: int) -> dict[str, Any]:
    briefing = briefing_for(worker, job, on_screen)
    record_seen(worker, (example.crop.document_id for example in briefing.examples))
    html = render_to_string("workbench/guidelines.html", {"briefing": briefing})
    return {"version": job.guidelines_version, "html": html, "has_changed": briefing.has_news}


def shown_again(worker: User, job: Job, held: set[UUID]) -> list[Item]:
    if not held:
        return []
    leases = list(Lease.objects.filter(pk__in=held).select_related("task__crop", "task__page"))
    record_seen(worker, (lease.task.document_id for lease in leases))
    items = zip(KINDS[job.template.kind].present(job, leases), leases, strict=True)
    return [item | {"practice": True} if lease.is_practice else item for item, lease in items]

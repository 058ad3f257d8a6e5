"""Finding what has happened since a webhook last looked.

Events are read from the rows that the work itself leaves behind. So none is lost in a crash, none
is sent for a change that was rolled back, and the work need know nothing about webhooks.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.base.work import UNFINISHED, Status
from dropturk.datasets.models import Document
from dropturk.exports.models import Export
from dropturk.fields.models import FieldRun
from dropturk.jobs.reports.stages import followed_jobs, stage
from dropturk.label_import.models import LabelImport
from dropturk.scans.models import Scan
from dropturk.training.models import Run
from dropturk.webhooks.models import Delivery, Topic, Webhook, topics_open_to

# A row is stamped before its transaction commits, so each look overlaps the last by this much.
OVERLAP = timedelta(minutes=2)
# For each topic, the kinds of work that it reports, by the name that their events have.
WORK_OF: dict[Topic, dict[str, Any]] = {
    Topic.EXPORT: {"export": Export},
    Topic.RUN: {"run": Run, "field_run": FieldRun},
    Topic.SCAN: {"scan": Scan},
}


def queue_events(webhook: Webhook) -> None:
    """Add a delivery for each new event. The database drops those that are there already."""
    now, owner = timezone.now(), webhook.owner
    since = max(webhook.checked_at - OVERLAP, webhook.switched_on_at)
    topics = [topic for topic in topics_open_to(owner) if topic in webhook.topics]
    events: list[Delivery] = []
    stages = job_stages(owner) if Topic.JOB in topics else webhook.job_stages
    for job, current in stages.items():
        if webhook.job_stages.get(job) != current:
            events.append(event(f"job.{current}", now, job=int(job)))
    if Topic.IMPORT in topics:
        events += import_events(owner, since)
    for topic in topics:
        for name, model in WORK_OF.get(topic, {}).items():
            events += work_events(name, model.objects.visible_to(owner), since)
    events.sort(key=lambda delivery: delivery.occurred_at)
    for delivery in events:
        delivery.webhook = webhook
    # It may have been deleted, or switched off and on, since it was fetched.
    unchanged = Webhook.objects.filter(pk=webhook.pk, switched_on_at=webhook.switched_on_at)
    with transaction.atomic():
        if unchanged.update(checked_at=now, job_stages=stages):
            Delivery.objects.bulk_create(events, ignore_conflicts=True)


def job_stages(user: User) -> dict[str, str]:
    return {str(job.pk): stage(job).value for job in followed_jobs(user)}


def import_events(user: User, since: datetime) -> Iterator[Delivery]:
    """A zip may hold thousands of files, so a data set is reported once its last one is cut."""
    documents = Document.objects.visible_to(user)
    cut = documents.filter(finished_at__gt=since)
    yield from work_events("document", cut.filter(status=Status.FAILED), since)
    for dataset, last in cut.values_list("dataset").annotate(Max("finished_at")):
        if not documents.filter(dataset=dataset, status__in=UNFINISHED).exists():
            yield event("import.done", last, dataset=dataset)
    previews = {"is_confirmed": False, "status": Status.DONE}
    label_imports = LabelImport.objects.visible_to(user).exclude(**previews)
    yield from work_events("label_import", label_imports, since)


def work_events(name: str, rows: QuerySet, since: datetime) -> Iterator[Delivery]:
    ended = rows.filter(finished_at__gt=since).exclude(status__in=UNFINISHED)
    for pk, status, finished_at in ended.values_list("pk", "status", "finished_at"):
        yield event(f"{name}.{status}", finished_at, **{name: pk})


def event(kind: str, occurred_at: datetime, **subject: int) -> Delivery:
    [subject_id] = subject.values()
    return Delivery(type=kind, subject_id=subject_id, data=subject, occurred_at=occurred_at)

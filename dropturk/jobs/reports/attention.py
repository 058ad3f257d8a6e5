"""What needs a manager now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from dropturk.jobs.models import Alert, Job, WorkerRecord
from dropturk.jobs.reports.progress import final_cost, last_hours
from dropturk.jobs.reports.stages import Stage, stage
from dropturk.jobs.reports.workforces import short_handed

IDLE_AFTER = timedelta(hours=24)
MOST_ALERTS = 50
# The first few labels say little about a job's accuracy or its cost.
ENOUGH_LABELS = 100


@dataclass(frozen=True, slots=True)
class Notice:
    """Unlike an alert, a notice is not stored: it goes when its cause does."""

    kind: str
    job: Job


def open_alerts(jobs: QuerySet[Job] | Sequence[Job]) -> list[Alert]:
    alerts = Alert.objects.filter(job__in=jobs, closed_at=None).select_related("job", "worker")
    alerts = alerts.exclude(kind=Alert.Kind.BUDGET)  # A notice says so, for as long as it holds.
    record = WorkerRecord.objects.filter(job=OuterRef("job"), worker=OuterRef("worker"))
    alerts = alerts.annotate(worker_is_paused=Exists(record.exclude(paused_at=None)))
    return list(alerts.order_by("-pk")[:MOST_ALERTS])


def notices(jobs: Sequence[Job], now: datetime) -> list[Notice]:
    active = last_hours(Job.objects.filter(pk__in=[job.pk for job in jobs]))
    short = short_handed([job for job in jobs if stage(job) == Stage.RUNNING])
    found = [Notice("short_handed", job) for job in jobs if job.pk in short]
    return found + [
        Notice(kind, job) for job in jobs for kind in concerns(job, active[job.pk], now)
    ]


def concerns(job: Job, last_hour: datetime | None, now: datetime) -> Iterator[str]:
    progress = job.progress
    if stage(job) == Stage.PAUSED:
        yield "paused"
    if progress.in_review:
        yield "review"
    if progress.held:
        yield "held"
    if stage(job) == Stage.OUT_OF_BUDGET:
        yield "out_of_budget"
    if stage(job) != Stage.RUNNING:
        return
    if now - (last_hour + timedelta(hours=1) if last_hour else job.created_at) > IDLE_AFTER:
        yield "idle"
    if progress.done >= ENOUGH_LABELS:
        if job.budget is not None and (final_cost(progress) or 0) > job.budget:
            yield "over_budget"
        if not job.overlap and (progress.estimated_accuracy or 0) < job.target:
            yield "under_target"

"""Where a job is heading. No query here grows with the job."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import Min, OuterRef, Q, QuerySet, Subquery, Sum

from dropturk.datasets.models import Crop
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import HourlyWork, Job, JobTotals
from dropturk.jobs.outcomes.filling import unasked
from dropturk.jobs.reports.stages import Stage, stage

# A whole day, so that the pace takes in the hours in which nobody works.
PACE_WINDOW = timedelta(hours=24)
LAST_DOCUMENTS, LAST_CROPS = 20, 500


def estimated_accuracy(job: Job) -> float | None:
    """None for whole pages. One person does each and nobody checks, so there is no evidence."""
    return job.progress.estimated_accuracy if KINDS[job.template.kind].is_voted else None


def last_hours(jobs: QuerySet[Job]) -> dict[int, datetime | None]:
    """The last hour in which each job got an answer."""
    latest = HourlyWork.objects.filter(job=OuterRef("pk")).order_by("-hour").values("hour")[:1]
    return dict(jobs.values_list("pk", Subquery(latest)))


def has_new_words(job: Job) -> bool:
    """Whether the latest imports hold anything unasked. A full count reads the whole data set."""
    documents = job.dataset.documents.order_by("-pk").values("pk")[:LAST_DOCUMENTS]
    latest = Crop.objects.filter(document__in=documents).order_by("-document", "-pk")
    waiting = unasked(job)
    ids = latest.values_list("pk" if waiting.model is Crop else "page", flat=True)[:LAST_CROPS]
    return waiting.filter(pk__in=list(ids)).exists()


@dataclass(frozen=True, slots=True)
class Forecast:
    """None stands for what there is not yet enough work to tell."""

    answers_an_hour: int | None
    time_left: timedelta | None
    # The time at the keyboard, summed over everyone.
    work_left: timedelta | None
    final_cost: Decimal | None


def forecast(job: Job, now: datetime) -> Forecast:
    progress = job.progress
    lately = Q(hour__gt=now - PACE_WINDOW)
    sums = job.hourly_work.aggregate(
        first_hour=Min("hour"),
        keyboard=Sum("milliseconds", default=0),
        new_answers=Sum("answers", filter=lately, default=0),
        newly_closed=Sum("closed", filter=lately, default=0),
    )
    began = max(sums["first_hour"] or now, job.created_at, now - PACE_WINDOW)
    elapsed = max(now - began, timedelta(seconds=1))
    ahead = work_ahead(progress)
    is_moving = stage(job) == Stage.RUNNING and sums["newly_closed"] > 0
    return Forecast(
        answers_an_hour=round(sums["new_answers"] / (elapsed / timedelta(hours=1))) or None,
        time_left=elapsed * progress.open / sums["newly_closed"] if is_moving else None,
        work_left=timedelta(milliseconds=sums["keyboard"] * ahead) if ahead else None,
        final_cost=final_cost(progress),
    )


def final_cost(progress: JobTotals) -> Decimal | None:
    ahead = work_ahead(progress)
    return None if ahead is None else round(progress.spent * Decimal(1 + ahead), 2)


def work_ahead(progress: JobTotals) -> float | None:
    """What people have still to do, as a multiple of what they have done."""
    behind = progress.done + progress.in_review - progress.model_labelled
    ahead = progress.open + progress.held
    if not ahead:
        return 0
    return ahead / behind if behind else None

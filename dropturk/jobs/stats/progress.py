"""Where a job stands and where it is heading. No query here grows with the job."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum

from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Subquery, Sum

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import Crop
from dropturk.jobs.filling import unasked
from dropturk.jobs.models import Alert, Job, Progress, Shift

# A whole day, so that the pace takes in the hours in which nobody works.
PACE_WINDOW = timedelta(hours=24)
LAST_DOCUMENTS, LAST_CROPS = 20, 500


class Stage(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    OUT_OF_BUDGET = "out_of_budget"
    REVIEW = "review"
    HELD = "held"
    FINISHED = "finished"
    WITHDRAWN = "withdrawn"  # from its crowd, since the data set is no longer public


def followed_jobs(user: User) -> QuerySet[Job]:
    """The jobs a person follows, with all that a row about one needs."""
    stopped = Alert.objects.filter(job=OuterRef("pk"), kind=Alert.Kind.BUDGET, closed_at=None)
    jobs = Job.objects.visible_to(user).annotate(is_out_of_budget=Exists(stopped))
    return jobs.select_related("progress", "dataset", "pool", "template", "owner")


def unfinished(jobs: QuerySet[Job]) -> QuerySet[Job]:
    return jobs.filter(progress__done__lt=F("progress__tasks"))


def stage(job: Job) -> Stage:
    progress = job.progress
    if job.is_outside and job.dataset.privacy != Privacy.PUBLIC and not progress.in_review:
        return Stage.WITHDRAWN
    if progress.open and job.is_paused:
        return Stage.PAUSED
    if progress.open:
        return Stage.OUT_OF_BUDGET if getattr(job, "is_out_of_budget", False) else Stage.RUNNING
    if progress.in_review:
        return Stage.REVIEW
    return Stage.HELD if progress.held else Stage.FINISHED


def last_hours(jobs: QuerySet[Job]) -> dict[int, datetime | None]:
    """The last hour in which each job got an answer."""
    latest = Shift.objects.filter(job=OuterRef("pk")).order_by("-hour").values("hour")[:1]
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
    sums = job.shifts.aggregate(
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


def final_cost(progress: Progress) -> Decimal | None:
    ahead = work_ahead(progress)
    return None if ahead is None else round(progress.spent * Decimal(1 + ahead), 2)


def work_ahead(progress: Progress) -> float | None:
    """What people have still to do, as a multiple of what they have done."""
    behind = progress.done + progress.in_review - progress.model_labelled
    ahead = progress.open + progress.held
    if not ahead:
        return 0
    return ahead / behind if behind else None

"""The one word for where a job stands. It is worked out from the facts, and never stored."""

from enum import StrEnum

from django.db.models import F, OuterRef, QuerySet, Subquery

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.models import Job
from dropturk.jobs.workers import pay


class Stage(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    OUT_OF_BUDGET = "out_of_budget"
    NOT_ON_OFFER = "not_on_offer"  # to its crowd
    REVIEW = "review"
    HELD = "held"
    FINISHED = "finished"
    ENDED = "ended"
    WITHDRAWN = "withdrawn"  # from its crowd, since the data set is no longer public


def followed_jobs(user: User) -> QuerySet[Job]:
    """The jobs a person follows, with all that `stage` and a row about one need."""
    # Offers to crowds belong to an app above this one, so they are reached by name.
    on_offer = Job.objects.filter(
        pk=OuterRef("pk"), campaigns__isnull=False, campaigns__stopped_at=None
    )
    jobs = Job.objects.visible_to(user).annotate(
        batch_cost=Subquery(on_offer.values("campaigns__cost"))
    )
    return jobs.select_related("progress", "dataset", "pool", "template", "owner")


def unfinished(jobs: QuerySet[Job]) -> QuerySet[Job]:
    return jobs.filter(progress__done__lt=F("progress__tasks"))


def stage(job: Job) -> Stage:
    """`job` comes from `followed_jobs`. Only a running job hands out work."""
    totals = job.progress
    if job.ended_at:
        return Stage.ENDED
    if job.is_outside and job.dataset.privacy != Privacy.PUBLIC and not totals.in_review:
        return Stage.WITHDRAWN
    if totals.done == totals.tasks:
        return Stage.FINISHED
    if job.is_paused:
        return Stage.PAUSED
    if not totals.open:
        return Stage.REVIEW if totals.in_review else Stage.HELD
    batch_cost = getattr(job, "batch_cost", None)
    if job.is_outside and batch_cost is None:
        return Stage.NOT_ON_OFFER
    if job.is_outside:
        is_spent = bool(batch_cost and (job.budget or 0) - totals.spent < batch_cost)
    else:
        is_spent = pay.is_out_of_budget(job, totals.spent)
    return Stage.OUT_OF_BUDGET if is_spent else Stage.RUNNING

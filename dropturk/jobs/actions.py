"""Starting and steering jobs."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F, Model
from django.utils import timezone

from dropturk.accounts.models import Pool, Role, User
from dropturk.accounts.privacy import barrier
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import Dataset
from dropturk.jobs.books import open_books
from dropturk.jobs.filling import fill, unasked
from dropturk.jobs.gold import stock_gold
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, Job, Progress, Task, Template
from dropturk.jobs.screening import screen


@transaction.atomic
def create_job(
    actor: User,
    dataset: Dataset,
    template: Template,
    pool: Pool | None,
    *,
    name: str,
    limit: int | None = None,
    **settings: Any,
) -> Job:
    """Start a job on whatever in the data set has no label and is in no other job.

    `settings` are fields of `Job`, such as `overlap`, `target`, `qualification` and `budget`.
    """
    actor.require(Role.MANAGER)
    require_given(actor, dataset)
    if reason := barrier(dataset.privacy, pool=pool):
        raise Refused(reason)
    job = Job(name=name, dataset=dataset, template=template, owner=actor, pool=pool, **settings)
    if pool is None or not KINDS[template.kind].is_voted:
        job.overlap, job.qualification = 1, 0
    validate(job)
    _lock(dataset)
    job.save()
    Progress.objects.create(job=job)
    with open_books(job) as books:
        if not (added := fill(books, limit)):
            raise Refused("Everything in this data set is labelled or already in a job.")
        stock_gold(job)
    screen(job, job.tasks.all())
    if job.qualification and (known := job.gold.count()) < job.qualification:
        raise Refused(
            f"A qualification round of {job.qualification} needs as many gold labels, and this "
            f"data set has {known}. Import or review some labels and mark them as gold."
        )
    record(actor, "created", job, dataset=dataset.pk, pool=job.pool_id, tasks=added)
    return job


def count_new_words(job: Job) -> int:
    return unasked(job).count()


@transaction.atomic
def add_new_words(actor: User, job: Job) -> int:
    """Add what has come into the data set since the job began, and say how much that was."""
    require_manager_of(actor, job)
    if reason := barrier(job.dataset.privacy, pool=job.pool):
        raise Refused(reason)
    _lock(job.dataset)
    with open_books(job) as books:
        if added := fill(books):
            record(actor, "extended", job, tasks=added)
    if added:
        screen(job, job.tasks.filter(pk__in=job.tasks.order_by("-pk").values("pk")[:added]))
    return added


def _lock(dataset: Dataset) -> None:
    """Two jobs filled at once must not both take a crop."""
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)


def validate(row: Model, exclude: Collection[str] = ()) -> None:
    try:
        row.clean_fields(exclude)
    except ValidationError as faults:
        field, (fault, *_) = next(iter(faults.message_dict.items()))
        raise Refused(f"{field.capitalize()}: {fault}") from None


def require_manager_of(actor: User, job: Job) -> None:
    actor.require(Role.MANAGER)
    if not Job.objects.visible_to(actor).contains(job):
        raise PermissionDenied("This job's data set has not been given to you.")


@transaction.atomic
def pause_job(actor: User, job: Job, reason: str = "") -> None:
    require_manager_of(actor, job)
    Job.objects.filter(pk=job.pk).update(is_paused=True, pause_reason=reason)
    record(actor, "paused", job)


@transaction.atomic
def resume_job(actor: User, job: Job) -> None:
    require_manager_of(actor, job)
    Job.objects.filter(pk=job.pk).update(is_paused=False, pause_reason="")
    record(actor, "resumed", job)


@transaction.atomic
def steer_job(actor: User, job: Job, *, priority: int, budget: Decimal | None) -> None:
    require_manager_of(actor, job)
    job.priority, job.budget = priority, budget
    validate(job)
    job.save(update_fields=["priority", "budget"])
    job.alerts.filter(kind=Alert.Kind.BUDGET, closed_at=None).update(closed_at=timezone.now())
    record(actor, "steered", job, priority=priority, budget=None if budget is None else str(budget))


@transaction.atomic
def dismiss_alert(actor: User, alert: Alert) -> None:
    require_manager_of(actor, alert.job)
    if Alert.objects.filter(pk=alert.pk, closed_at=None).update(closed_at=timezone.now()):
        record(actor, "dismissed", alert, job=alert.job_id)


def forget_documents(document_ids: Collection[int]) -> None:
    """Take these documents' tasks out of the totals. Call it in the transaction that deletes them.

    Answer counts and pay stay as they are: the work was done.
    """
    datasets = Dataset.objects.filter(documents__in=document_ids)
    for job in Job.objects.filter(dataset__in=datasets).order_by("pk"):
        with open_books(job) as books:
            # An OR of the two, or on SQLite a plain `job=`, would read every task of the job.
            tasks = Task.objects.alias(of_job=F("job") + 0).filter(of_job=job.pk)
            books.count_tasks(tasks.filter(crop__document__in=document_ids), -1)
            books.count_tasks(tasks.filter(page__document__in=document_ids), -1)

"""Starting and steering jobs."""

from decimal import Decimal
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import Pool, Role, User
from dropturk.accounts.privacy import barrier
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.validators import require_valid
from dropturk.datasets.actions import require_given, require_sees_all
from dropturk.datasets.models import Dataset
from dropturk.jobs import audited
from dropturk.jobs.dispatch.screening import screen
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, AnswerSlot, Job, JobTotals, Template
from dropturk.jobs.models.answers import LONG_AGO
from dropturk.jobs.outcomes.filling import fill, left_to_other_pools, unasked
from dropturk.jobs.outcomes.gold import stock_gold
from dropturk.jobs.outcomes.ledger import lock_outcomes, open_job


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
    _require_may_route(actor, dataset, pool)
    job = Job(name=name, dataset=dataset, template=template, owner=actor, pool=pool, **settings)
    if pool is None or not KINDS[template.kind].is_voted:
        job.overlap, job.qualification = 1, 0
    require_valid(job, "name", "overlap", *settings)
    lock_outcomes(dataset.pk)
    job.save()
    JobTotals.objects.create(job=job)
    with open_job(job) as ledger:
        if not (added := fill(ledger, job, limit)):
            if count_left_to_other_pools(job):
                raise Refused(f"What is left to label is in scripts that {pool} does not read.")
            raise Refused("Everything in this data set is labelled or already in a job.")
        stock_gold(job)
    screen(job, job.tasks.all())
    if job.qualification and (known := job.gold.count()) < job.qualification:
        raise Refused(
            f"A qualification round of {job.qualification} needs as many gold labels, and this "
            f"data set has {known}. Import or review some labels and mark them as gold."
        )
    record(actor, audited.CREATED_JOB, job, dataset=dataset.pk, pool=job.pool_id, tasks=added)
    return job


def count_new_words(job: Job) -> int:
    return 0 if job.ended_at else unasked(job).count()


def count_left_to_other_pools(job: Job) -> int:
    return 0 if job.ended_at else left_to_other_pools(job).count()


@transaction.atomic
def add_new_words(actor: User, job: Job) -> int:
    """Add what has come into the data set since the job began, and say how much that was."""
    require_manager_of(actor, job)
    _require_may_route(actor, job.dataset, job.pool)
    with open_job(job) as ledger:
        require_running(ledger.job(job.pk))
        if added := fill(ledger, ledger.job(job.pk)):
            record(actor, audited.EXTENDED_JOB, job, tasks=added)
    if added:
        screen(job, job.tasks.filter(pk__in=job.tasks.order_by("-pk").values("pk")[:added]))
    return added


@transaction.atomic
def change_workforce(actor: User, job: Job, pool: Pool) -> None:
    """Hand what is left to another of the team's pools. The answers so far still count."""
    require_manager_of(actor, job)
    with open_job(job) as ledger:
        fresh = ledger.job(job.pk)
        require_running(fresh)
        if pool == fresh.pool:
            return
        if pool.is_outside or fresh.is_outside:
            raise Refused("A job cannot move to or from a crowd. End it and start another.")
        _require_may_route(actor, ledger.dataset, pool)
        record(actor, audited.CHANGED_WORKFORCE, job, old=fresh.pool_id, new=pool.pk)
        job.pool = fresh.pool = pool
        fresh.save(update_fields=["pool"])
        AnswerSlot.objects.held(job, ledger.now).update(holder=None, free_at=LONG_AGO)
        stock_gold(fresh)


def _require_may_route(actor: User, dataset: Dataset, pool: Pool | None) -> None:
    if reason := barrier(dataset.privacy, pool=pool):
        raise Refused(reason)
    if pool:
        require_sees_all(actor, dataset)


def require_running(job: Job) -> None:
    if job.ended_at:
        raise Refused("This job has ended. Start a new one on its data set.")


def require_manager_of(actor: User, job: Job) -> None:
    actor.require(Role.MANAGER)
    if not Job.objects.visible_to(actor).contains(job):
        raise PermissionDenied("This job's data set has not been given to you.")


@transaction.atomic
def pause_job(actor: User, job: Job, reason: str = "") -> None:
    require_manager_of(actor, job)
    require_running(job)
    Job.objects.filter(pk=job.pk).update(is_paused=True, pause_reason=reason)
    record(actor, audited.PAUSED, job)


@transaction.atomic
def resume_job(actor: User, job: Job) -> None:
    require_manager_of(actor, job)
    if job.pool_id:
        require_sees_all(actor, job.dataset)
    Job.objects.filter(pk=job.pk).update(is_paused=False, pause_reason="")
    record(actor, audited.RESUMED, job)


@transaction.atomic
def steer_job(actor: User, job: Job, *, priority: int, budget: Decimal | None) -> None:
    require_manager_of(actor, job)
    job.priority, job.budget = priority, budget
    require_valid(job, "priority", "budget")
    job.save(update_fields=["priority", "budget"])
    job.alerts.filter(kind=Alert.Kind.BUDGET, closed_at=None).update(closed_at=timezone.now())
    record(
        actor,
        audited.STEERED_JOB,
        job,
        priority=priority,
        budget=None if budget is None else str(budget),
    )


@transaction.atomic
def dismiss_alert(actor: User, alert: Alert) -> None:
    require_manager_of(actor, alert.job)
    if Alert.objects.filter(pk=alert.pk, closed_at=None).update(closed_at=timezone.now()):
        record(actor, audited.DISMISSED_ALERT, alert, job=alert.job_id)

"""Starting and steering jobs."""

import random

from django.core.exceptions import PermissionDenied
from django.db import transaction

from dropturk.accounts.models import Pool, Role, User
from dropturk.accounts.privacy import barrier
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job, Place, Task, Template


@transaction.atomic
def create_job(
    actor: User, dataset: Dataset, template: Template, pool: Pool | None, *, name: str, overlap: int
) -> Job:
    """Start a job on whatever in the data set has no label and is in no other job."""
    actor.require(Role.MANAGER)
    require_given(actor, dataset)
    if reason := barrier(dataset.privacy, pool=pool):
        raise Refused(reason)
    job = Job.objects.create(
        name=name,
        dataset=dataset,
        template=template,
        owner=actor,
        pool=pool,
        overlap=overlap if pool else 1,
    )
    documents = Document.objects.all() if pool else Document.objects.visible_to(actor)
    tasks = KINDS[template.kind].tasks_for(job, documents.filter(dataset=dataset))
    if not tasks:
        raise Refused("Everything in this data set is labelled or already in a job.")
    # Shuffled across documents, so that nobody can read one by labelling it.
    random.SystemRandom().shuffle(tasks)
    Task.objects.bulk_create(tasks)
    Place.objects.bulk_create(
        Place(job=job, task=task) for task in tasks for _ in range(job.overlap)
    )
    record(actor, "created", job, dataset=dataset.pk, pool=job.pool_id, tasks=len(tasks))
    return job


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

"""Revising a job's instructions while it runs. Every change makes a new version."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Dataset, Label
from dropturk.jobs import audited
from dropturk.jobs.actions.jobs import require_manager_of, require_running
from dropturk.jobs.models import Job, JobExample
from dropturk.jobs.outcomes import lock_outcomes

MAX_INSTRUCTIONS = 10_000
MAX_EXAMPLES = 20


@transaction.atomic
def revise_instructions(
    actor: User, job: Job, instructions: str, based_on: int | None = None
) -> None:
    """`based_on` is the version that was edited, so that nobody's revision is overwritten."""
    _lock(actor, job)
    instructions, current = instructions.replace("\r\n", "\n").strip(), job.instructions()
    if len(instructions) > MAX_INSTRUCTIONS:
        raise Refused(f"Instructions may have at most {MAX_INSTRUCTIONS:,} characters.")
    if instructions == current.strip():
        return
    if based_on is not None and job.instructions(based_on) != current:
        raise Refused("Someone has revised these since you opened them. Reload to see their text.")
    _add_version(actor, job, instructions)


@transaction.atomic
def add_example(actor: User, job: Job, crop: Crop, caption: str) -> None:
    _lock(actor, job)
    if Label.objects.filter(crop=crop, is_gold=True).exists():
        raise Refused("This word is gold, and an example would give its answer away.")
    job.examples.filter(crop=crop).delete()
    if job.examples.count() >= MAX_EXAMPLES:
        raise Refused(f"This job has {MAX_EXAMPLES} examples. Remove one under Guidelines first.")
    _add_version(actor, job, job.instructions())
    job.examples.create(crop=crop, caption=caption, version=job.guidelines_version)


@transaction.atomic
def remove_example(actor: User, example: JobExample) -> None:
    job = example.job
    _lock(actor, job)
    if job.examples.filter(pk=example.pk).delete()[0]:
        _add_version(actor, job, job.instructions())


def require_may_read(actor: User, job: Job) -> None:
    """Instructions that were revised during a job may well quote its documents."""
    require_manager_of(actor, job)
    if Dataset.objects.partly_hidden_from(actor).contains(job.dataset):
        raise PermissionDenied("A job's guidelines are open to those who may see its documents.")


def _lock(actor: User, job: Job) -> None:
    require_may_read(actor, job)
    lock_outcomes(job.dataset_id)
    job.refresh_from_db(fields=["guidelines_version", "ended_at"])
    require_running(job)


def _add_version(actor: User, job: Job, instructions: str) -> None:
    job.guidelines_version += 1
    job.save(update_fields=["guidelines_version"])
    job.revisions.create(version=job.guidelines_version, instructions=instructions, author=actor)
    record(actor, audited.REVISED_GUIDELINES, job, version=job.guidelines_version)

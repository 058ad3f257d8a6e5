"""Ending, archiving and deleting jobs."""

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.jobs import audited
from dropturk.jobs.actions.jobs import require_manager_of
from dropturk.jobs.models import AnswerSlot, Job, JobTotals, Task
from dropturk.jobs.outcomes import ending, erase_some_tasks, lock_outcomes
from dropturk.jobs.outcomes.settlement import AT_A_TIME


@transaction.atomic
def end_job(actor: User, job: Job) -> int:
    """Its labels and pay stay. Says how many unfinished words it freed for other jobs.

    Call it through `workflows.ending.end_job`, which also takes down any offer to a crowd.
    """
    require_manager_of(actor, job)
    if (freed := ending.end(job)) is not None:
        record(actor, audited.ENDED_JOB, job, tasks=freed)
    return freed or 0


@transaction.atomic
def archive_job(actor: User, job: Job, is_archived: bool = True) -> None:
    require_manager_of(actor, job)
    totals = JobTotals.objects.get(job=job)
    if is_archived and totals.done < totals.tasks:
        raise Refused("This job has unfinished work. End it first.")
    if Job.objects.filter(pk=job.pk, is_archived=not is_archived).update(is_archived=is_archived):
        record(actor, audited.ARCHIVED if is_archived else audited.RESTORED, job)


def why_not_deletable(job: Job) -> str | None:
    has_model_labels = job.tasks.filter(state=Task.State.DONE, closed_by=Task.Closer.MODEL)
    if job.answers.exists() or job.pay_entries.exists() or has_model_labels.exists():
        return "Work has been done in this job, so it can be ended but not deleted."
    if Job.objects.filter(pk=job.pk, campaigns__isnull=False).exists():
        return "This job has been offered to a crowd, so it can be ended but not deleted."
    if AnswerSlot.objects.held(job, timezone.now()).exists():
        return "Somebody is working on this job right now, so it can be ended but not deleted."
    return None


def delete_job(actor: User, job: Job) -> None:
    """Only one that nobody has worked on. It is ended first, then erased in short steps."""
    require_manager_of(actor, job)
    while True:
        with transaction.atomic():
            lock_outcomes(job.dataset_id)
            if not Job.objects.filter(pk=job.pk).exists():
                return
            if reason := why_not_deletable(job):
                raise Refused(reason)
            ending.end(job)
            if not job.tasks.exists():
                record(actor, audited.DELETED_JOB, job, dataset=job.dataset_id)
                Job.objects.filter(pk=job.pk).delete()
                return
            erase_some_tasks(job.dataset_id, job.tasks.all()[:AT_A_TIME])

"""Who may be shown a job's tasks. Asked again on every lease, renewal and submit."""

from django.db.models import Q, QuerySet

from dropturk.accounts.models import User
from dropturk.accounts.privacy import barrier
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.models import Job, Task


def job_barrier(worker: User, job: Job) -> str | None:
    """Why this person may not see all of the job's tasks, or None when they may."""
    if job.pool is None and not Dataset.objects.given_to(worker).contains(job.dataset):
        return "This data set has not been given to you."
    return barrier(job.dataset.privacy, user=worker, pool=job.pool)


def own_tasks(worker: User, job: Job) -> QuerySet[Task]:
    """Whoever uploaded a document may label it, whatever its class."""
    own = Document.objects.filter(dataset=job.dataset_id, uploader=worker)
    return job.tasks.filter(Q(crop__document__in=own) | Q(page__document__in=own))

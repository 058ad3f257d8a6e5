"""Tasks that nobody is left to answer go to review, and come back when somebody is."""

from collections.abc import Iterator

from django.utils import timezone

from dropturk.jobs.dispatch.queue import Queue
from dropturk.jobs.dispatch.supply import Access
from dropturk.jobs.models import Job, WorkerRecord
from dropturk.jobs.outcomes.reviewing import reopen, strand_open_tasks
from dropturk.jobs.workers.eligibility import Workforce


def review_stranded(job: Job) -> None:
    strand_open_tasks(job, lambda: _is_exhausted(job))


def reopen_stranded(job: Job) -> None:
    if job.progress.in_review and not job.is_paused:
        for queue in _queues(Workforce(job)):
            reopen(job, queue.stranded())


def _is_exhausted(job: Job) -> bool:
    workforce = Workforce(job)
    # With nobody at all, as just after a new NDA, the work waits for them.
    if workforce.is_endless or not any(workforce.cleared()):
        return False
    return not any(queue.has_any() for queue in _queues(workforce))


def _queues(workforce: Workforce) -> Iterator[Queue]:
    records = {record.worker_id: record for record in workforce.job.worker_records.all()}
    for member in workforce.cleared():
        record = records.get(member.pk) or WorkerRecord()
        record.job, record.worker = workforce.job, member
        yield Queue(record, Access(), timezone.now())

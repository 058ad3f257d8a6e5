"""Pausing a worker in a job, and undoing it."""

from dropturk.accounts.models import User
from dropturk.jobs.actions.jobs import require_manager_of
from dropturk.jobs.models import Alert, WorkerRecord
from dropturk.jobs.outcomes import pauses
from dropturk.jobs.outcomes.ledger import open_job


def pause_worker(actor: User, record: WorkerRecord) -> None:
    require_manager_of(actor, record.job)
    with open_job(record.job) as ledger:
        fresh = ledger.record(record.job_id, record.worker_id)
        pauses.pause(ledger, fresh, Alert.Kind.BY_HAND, actor)


def resume_worker(actor: User, record: WorkerRecord) -> None:
    require_manager_of(actor, record.job)
    with open_job(record.job) as ledger:
        pauses.resume(ledger, ledger.record(record.job_id, record.worker_id), actor)

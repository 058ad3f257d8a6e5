from celery import shared_task

from dropturk.base import files, work
from dropturk.base.models import Erasure


@shared_task
def resend_overdue() -> None:
    work.resend_overdue()


@shared_task
def erase(erasure_id: int) -> None:
    work.perform(Erasure, erasure_id, files.carry_out)


@shared_task
def retry_failed_erasures() -> None:
    files.retry_failed_erasures()


SCHEDULE = {resend_overdue: work.PATIENCE.total_seconds() / 3, retry_failed_erasures: 600}

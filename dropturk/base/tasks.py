from celery import shared_task

from dropturk.base import work


@shared_task
def resend_overdue() -> None:
    work.resend_overdue()


SCHEDULE = {resend_overdue: 20}

from celery import shared_task

from dropturk.workflows import retention


@shared_task
def empty_expired_datasets() -> None:
    retention.empty_expired_datasets()


SCHEDULE = {empty_expired_datasets: 15}

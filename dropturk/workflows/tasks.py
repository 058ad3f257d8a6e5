from celery import shared_task

from dropturk.base.work import perform
from dropturk.workflows import retention, scrubbing
from dropturk.workflows.models import Scrub


@shared_task
def erase_withdrawn() -> None:
    retention.erase_withdrawn(seconds=10)  # Mail and payments share this queue.


@shared_task
def scrub(pk: int) -> None:
    perform(Scrub, pk, scrubbing.scrub)


SCHEDULE = {erase_withdrawn: 15}

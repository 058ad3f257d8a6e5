from celery import shared_task

from dropturk.base.work import perform
from dropturk.predictions import prereading
from dropturk.predictions.models import Prereading


@shared_task
def preread(prereading_id: int) -> None:
    perform(Prereading, prereading_id, prereading.preread)


@shared_task
def keep_up() -> None:
    prereading.keep_up()


SCHEDULE = {keep_up: 30}

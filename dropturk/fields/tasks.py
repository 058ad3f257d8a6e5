from celery import shared_task

from dropturk.base.work import perform
from dropturk.fields import running
from dropturk.fields.models import FieldComparison, FieldRun


@shared_task
def learn(run_id: int) -> None:
    perform(FieldRun, run_id, running.learn)


@shared_task
def compare(comparison_id: int) -> None:
    perform(FieldComparison, comparison_id, running.compare)

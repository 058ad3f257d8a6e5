from celery import shared_task

from dropturk.base.work import perform
from dropturk.datasets import cutting, summaries
from dropturk.datasets.models import Document


@shared_task
def cut_document(document_id: int) -> None:
    perform(Document, document_id, cutting.cut)


@shared_task
def write_summaries() -> None:
    summaries.write_missing(seconds=2)


SCHEDULE = {write_summaries: 60}

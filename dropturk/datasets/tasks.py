from celery import shared_task

from dropturk.base.work import perform
from dropturk.datasets import cutting
from dropturk.datasets.models import Document


@shared_task
def cut_document(document_id: int) -> None:
    perform(Document, document_id, cutting.cut)

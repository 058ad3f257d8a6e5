from celery import shared_task

from dropturk.base.work import perform
from dropturk.exports import building
from dropturk.exports.models import Export


@shared_task
def build_export(pk: int) -> None:
    perform(Export, pk, building.build)

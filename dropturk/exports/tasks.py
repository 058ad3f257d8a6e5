from celery import shared_task

from dropturk.base.work import perform
from dropturk.exports import building, imports
from dropturk.exports.models import Export, LabelImport


@shared_task
def build_export(pk: int) -> None:
    perform(Export, pk, building.build)


@shared_task
def import_labels(pk: int) -> None:
    perform(LabelImport, pk, imports.run)


@shared_task
def forget_old_imports() -> None:
    imports.forget_old_imports()


SCHEDULE = {forget_old_imports: 3600}

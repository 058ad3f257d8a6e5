from celery import shared_task

from dropturk.base.work import perform
from dropturk.label_import import actions
from dropturk.label_import.models import LabelImport


@shared_task
def import_labels(pk: int) -> None:
    perform(LabelImport, pk, actions.run)


@shared_task
def forget_old_imports() -> None:
    actions.forget_old_imports()


SCHEDULE = {forget_old_imports: 3600}

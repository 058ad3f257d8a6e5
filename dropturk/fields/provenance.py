"""What a field model owes to the documents it learnt from: their class, and their withdrawal."""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import FileResponse

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy, barrier, strictest
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.models import Dataset, Document
from dropturk.field_models.models import FieldModel
from dropturk.fields import audited
from dropturk.fields.actions import require_datasets
from dropturk.fields.models import FieldRun


def download_barrier(user: User, run: FieldRun) -> str | None:
    """Why this person may not take the model away, or None. Weights can give away their data."""
    if not run.model:
        return "This run has no model."
    hidden = run.documents.exclude(pk__in=Document.objects.visible_to(user))
    if not hidden.exists() and not run.model.has_withdrawn_data:
        return None
    if run.model.privacy == Privacy.PUBLIC:
        return None
    unseen = "It learnt from documents that you may not see." if hidden.exists() else None
    return barrier(run.model.privacy, user=user) or unseen


def download_model(actor: User, run: FieldRun) -> FileResponse:
    require_datasets(actor, run.datasets.all())
    if not run.model:
        raise Refused("This run has no model.")
    if reason := download_barrier(actor, run):
        raise PermissionDenied(reason)
    record(actor, audited.DOWNLOADED_MODEL, run.model, privacy=run.model.privacy)
    name = f"field-model-{run.pk}-{run.model.privacy}.zip"
    return FileResponse(run.model.archive.open("rb"), as_attachment=True, filename=name)


@transaction.atomic
def forget_documents(actor: User, documents: Iterable[Document]) -> None:
    """Stop the runs that are learning from these documents, and mark the models that have."""
    _hold_runs()
    runs = FieldRun.objects.filter(documents__in=documents)
    reason = "A document that it was learning from has been withdrawn."
    unfinished = FieldRun.objects.filter(pk__in=runs, status__in=UNFINISHED)
    finish(unfinished, Status.CANCELLED, message=reason)
    for model in FieldModel.objects.filter(run__in=runs, has_withdrawn_data=False).distinct():
        FieldModel.objects.filter(pk=model.pk).update(has_withdrawn_data=True)
        record(actor, audited.WITHDREW_DATA, model)


@transaction.atomic
def tighten(actor: User, dataset: Dataset) -> None:
    """Pass a data set's new class on to its runs and models. None is ever loosened."""
    _hold_runs()
    for run in dataset.field_runs.all():
        if (privacy := strictest([run.privacy, dataset.privacy])) != run.privacy:
            FieldRun.objects.filter(pk=run.pk).update(privacy=privacy)
            FieldModel.objects.filter(run=run).update(privacy=privacy)
            record(actor, audited.RECLASSIFIED, run, privacy=privacy)


def _hold_runs() -> None:
    """Until the transaction ends, no run can finish with a model that misses the change."""
    list(FieldRun.objects.select_for_update().filter(status__in=UNFINISHED).order_by("pk"))

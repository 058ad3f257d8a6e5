"""What a model owes to the documents it learnt from: their privacy class, and their withdrawal."""

from collections.abc import Iterable
from io import BytesIO

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, barrier, strictest
from dropturk.audit.actions import record
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.models import Dataset, Document
from dropturk.registry.folders import labelled_zip
from dropturk.registry.models import OcrModel
from dropturk.training import audited
from dropturk.training.models import Run


def download_barrier(user: User, model: OcrModel) -> str | None:
    """Why this person may not take the model away, or None. Weights can give away their data."""
    if not user.has_role(Role.ENGINEER):
        return "This needs the engineer role."
    private = [each for each in model.lineage() if each.privacy != Privacy.PUBLIC]
    runs = Run.objects.filter(model__in=private)
    others_documents = Document.objects.filter(runs__in=runs).exclude(
        pk__in=Document.objects.own_uploads(user)
    )
    is_own = all(each.maker == user and not each.has_withdrawn_data for each in private)
    if is_own and not user.is_barred_from_nda and not others_documents.exists():
        return None
    not_given = Dataset.objects.filter(runs__in=runs).exclude(
        Q(pk__in=Dataset.objects.given_to(user)) | Q(privacy=Privacy.PUBLIC)
    )
    if not_given.exists():
        return "It learnt from a data set that has not been given to you."
    return barrier(model.privacy, user=user)


def download_model(actor: User, model: OcrModel) -> BytesIO:
    if reason := download_barrier(actor, model):
        raise PermissionDenied(reason)
    content = labelled_zip(model)
    record(actor, audited.DOWNLOADED_MODEL, model, privacy=model.privacy)
    return content


def with_descendants(models: QuerySet[OcrModel]) -> list[OcrModel]:
    found: list[OcrModel] = []
    generation = list(models)
    while generation:
        found += [model for model in generation if model not in found]
        generation = list(OcrModel.objects.filter(parent__in=generation))
    return found


@transaction.atomic
def forget_documents(actor: User, documents: Iterable[Document]) -> list[OcrModel]:
    """Stop the runs that are learning from these documents, and mark the models that have.

    Call it before the documents are deleted. Returns the models, which stay in service.
    """
    _hold_runs()
    runs = Run.objects.filter(documents__in=documents)
    marked = with_descendants(OcrModel.objects.filter(run__in=runs))
    reason = "A document that it was learning from has been withdrawn."
    affected = Run.objects.filter(Q(pk__in=runs) | Q(parent__in=marked), status__in=UNFINISHED)
    finish(affected, Status.CANCELLED, message=reason)
    for model in marked:
        if not model.has_withdrawn_data:
            model.has_withdrawn_data = True
            model.save(update_fields=["has_withdrawn_data"])
            record(actor, audited.WITHDREW_DATA, model)
    return marked


@transaction.atomic
def tighten(actor: User, dataset: Dataset) -> None:
    """Pass a data set's new class on to its runs and models. None is ever loosened."""
    _hold_runs()
    runs = dataset.runs.all()
    rows: list[Run | OcrModel] = [*runs, *with_descendants(OcrModel.objects.filter(run__in=runs))]
    for row in rows:
        if (privacy := strictest([row.privacy, dataset.privacy])) != row.privacy:
            row.privacy = privacy
            row.save(update_fields=["privacy"])
            record(actor, audited.RECLASSIFIED, row, privacy=privacy)


def _hold_runs() -> None:
    """Until the transaction ends, no run can finish with a model that misses the change."""
    list(Run.objects.select_for_update().filter(status__in=UNFINISHED).order_by("pk"))

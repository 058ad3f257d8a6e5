"""Taking documents out of the product, with everything that was made from them."""

from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.files import erase_files
from dropturk.datasets.models import Dataset, Document
from dropturk.exports.actions import remove_exports_holding
from dropturk.jobs import actions as job_actions
from dropturk.scans import actions as scan_actions
from dropturk.scans.models import Scan
from dropturk.training import provenance


def may_remove_from(actor: User, dataset: Dataset) -> bool:
    manages = actor.has_role(Role.MANAGER) and Dataset.objects.given_to(actor).contains(dataset)
    return manages or actor.has_role(Role.ADMIN)


@transaction.atomic
def withdraw_document(actor: User, document: Document) -> None:
    if document.uploader != actor and not may_remove_from(actor, document.dataset):
        raise PermissionDenied("Only its uploader, a manager of its data set or an admin may.")
    # The lock makes a worker that is still cutting it wait, and then fail to add a page.
    if not Document.objects.select_for_update().filter(pk=document.pk).exists():
        return
    record(actor, "withdrew", document, dataset=document.dataset_id)
    job_actions.forget_documents([document.pk])
    provenance.forget_documents(actor, [document])
    remove_exports_holding(actor, [document])
    erase_files([document.file.name, *document.pages.values_list("image", flat=True)])
    document.delete()


@transaction.atomic
def withdraw_donation(actor: User, scan: Scan) -> None:
    scan_actions.require_owner(actor, scan)
    if donation := scan.donation:
        withdraw_document(actor, donation.document)


@transaction.atomic
def delete_scan(actor: User, scan: Scan) -> None:
    withdraw_donation(actor, scan)
    scan_actions.erase(actor, scan)


@transaction.atomic
def set_expiry(actor: User, dataset: Dataset, expires_at: datetime | None) -> None:
    """At that time every document goes. The data set's name, jobs and pay records stay."""
    if not may_remove_from(actor, dataset):
        raise PermissionDenied("Only a manager of this data set or an admin may.")
    Dataset.objects.filter(pk=dataset.pk).update(expires_at=expires_at)
    record(actor, "set the expiry of", dataset, expires_at=expires_at and expires_at.isoformat())


def empty_expired_datasets() -> None:
    operator = User.objects.operator()
    expired = Document.objects.filter(dataset__expires_at__lte=timezone.now())
    # A transaction for each document, so that nobody waits long and a crash loses no progress.
    while document := expired.first():
        withdraw_document(operator, document)

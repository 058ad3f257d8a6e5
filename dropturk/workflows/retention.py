"""Taking documents out of the product, with everything that was made from them."""

import math
import time
from datetime import datetime

from django.db import transaction

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.files import erase_files
from dropturk.datasets.actions import require_steward
from dropturk.datasets.models import Dataset, Document
from dropturk.exports.actions import remove_exports_holding
from dropturk.jobs import actions as job_actions
from dropturk.label_import.actions import remove_imports_about
from dropturk.scans import actions as scan_actions
from dropturk.scans.models import Scan
from dropturk.training import provenance
from dropturk.workflows.scrubbing import order_scrub


def withdraw_document(actor: User, document: Document) -> None:
    """A zip takes the files that were unpacked from it along."""
    if document.uploader != actor:
        require_steward(actor, document.dataset)
    while member := document.members.first():
        _erase(actor, member)
    _erase(actor, document)


@transaction.atomic
def _erase(actor: User, document: Document) -> None:
    """A transaction for each document, so that nobody waits long and a crash loses no progress."""
    # The lock makes a worker that is still on it wait, and then fail to add a page or a member.
    if not Document.objects.select_for_update().filter(pk=document.pk).exists():
        return
    for late in document.members.all():
        _erase(actor, late)
    record(actor, "withdrew", document, dataset=document.dataset_id)
    job_actions.forget_documents([document.pk])
    provenance.forget_documents(actor, [document])
    remove_exports_holding(actor, [document])
    remove_imports_about([document])
    erase_files([document.file.name, *document.pages.values_list("image", flat=True)])
    document.delete()
    order_scrub()


@transaction.atomic
def withdraw_donation(actor: User, scan: Scan) -> None:
    scan_actions.require_owner(actor, scan)
    if donation := scan.donation:
        withdraw_document(actor, donation.document)


@transaction.atomic
def delete_scan(actor: User, scan: Scan) -> None:
    withdraw_donation(actor, scan)
    scan_actions.erase(actor, scan)
    order_scrub(of_index=True)


@transaction.atomic
def set_expiry(actor: User, dataset: Dataset, expires_at: datetime | None) -> None:
    """At that time every document goes. The data set's name, jobs and pay records stay."""
    require_steward(actor, dataset)
    Dataset.objects.filter(pk=dataset.pk).update(expires_at=expires_at)
    record(actor, "set the expiry of", dataset, expires_at=expires_at and expires_at.isoformat())


def empty_expired_datasets(seconds: float = math.inf) -> None:
    """Stops after `seconds`. The next call goes on, and nobody sees the rest meanwhile."""
    operator, end = User.objects.operator(), time.monotonic() + seconds
    # Newest first, which puts a zip's files before the zip.
    expired = Document.objects.filter(dataset__in=Dataset.objects.expired()).order_by("-pk")
    while time.monotonic() < end and (document := expired.first()):
        _erase(operator, document)

"""Taking documents out of the product, with everything that was made from them.

A document is hidden at once, and then erased in short steps so that no writer waits long.
"""

import math
import time
from datetime import datetime

from django.db import connection, transaction
from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.deleting import delete_rows
from dropturk.base.files import erase_files
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.actions import require_steward
from dropturk.datasets.models import Crop, Dataset, Document, Page
from dropturk.exports.actions import remove_exports_holding
from dropturk.fields import provenance as field_provenance
from dropturk.jobs.models import Task
from dropturk.jobs.outcomes import erase_some_tasks, lock_outcomes
from dropturk.label_import.actions import remove_imports_about
from dropturk.scans import actions as scan_actions
from dropturk.scans.donating import end_donations
from dropturk.scans.models import Scan
from dropturk.training import provenance
from dropturk.workflows import audited
from dropturk.workflows.scrubbing import order_scrub

DOCUMENTS_A_STEP, CROPS_A_STEP, PAGES_A_STEP = 200, 500, 50
# Rows that lie together in their tables are quicker to erase.
NEIGHBOURS_A_STEP = 1500
# Enough for an ordinary document. The background does the rest of a large one.
STEPS_IN_A_REQUEST = 8
# SQLite's other writers poll for its lock, and would starve if one step followed another at once.
REST_SECONDS = 0.05


def withdraw_document(actor: User, document: Document) -> None:
    """A zip takes the files that were unpacked from it along."""
    if not Document.objects.own_uploads(actor).contains(document):
        require_steward(actor, document.dataset)
    _withdraw(actor, document)


def _withdraw(actor: User, document: Document) -> None:
    itself = Document.objects.filter(pk=document.pk)
    _hide(actor, itself)
    while _hide(actor, document.members.all()):
        pass
    for _ in range(STEPS_IN_A_REQUEST):
        if not _erase_a_step(itself | document.members.all()):
            return


@transaction.atomic
def _hide(actor: User, documents: QuerySet[Document]) -> bool:
    """Withdraw some of these, and say whether any were left. Exports that hold them go now."""
    left = documents.filter(is_withdrawn=False)
    if not (first := left.first()):
        return False
    lock_outcomes(first.dataset_id)
    chosen = list(left.filter(dataset=first.dataset_id).select_for_update()[:DOCUMENTS_A_STEP])
    provenance.forget_documents(actor, chosen)
    field_provenance.forget_documents(actor, chosen)
    remove_exports_holding(actor, chosen)
    remove_imports_about(chosen)
    end_donations(chosen)
    for document in chosen:
        record(actor, audited.WITHDREW_DOCUMENT, document, dataset=document.dataset_id)
        # Without its hash, the same file can be uploaded again before this one is gone.
        document.is_withdrawn, document.sha256 = True, f"withdrawn-{document.pk}"
    Document.objects.bulk_update(chosen, ["is_withdrawn", "sha256"])
    being_cut = Document.objects.filter(pk__in=[each.pk for each in chosen], status__in=UNFINISHED)
    finish(being_cut, Status.CANCELLED)
    return True


@transaction.atomic
def _erase_a_step(documents: QuerySet[Document]) -> bool:
    """Erase a part of those that are withdrawn, and say whether there were any."""
    # Newest first, which puts a zip's files before the zip.
    withdrawn = documents.filter(is_withdrawn=True).order_by("-pk")
    if not (newest := withdrawn.first()):
        return False
    dataset = lock_outcomes(newest.dataset_id)
    # This lock makes a worker that is still on one wait, and then fail to add a page or a member.
    locked = withdrawn.filter(dataset=dataset).select_for_update()
    files = dict(locked.values_list("pk", "file")[:DOCUMENTS_A_STEP])
    pages = Page.objects.filter(document__in=files)
    # Tasks are shuffled across documents, so erasing them with their crops writes all over the
    # tables. When a whole data set goes, all its tasks go first and then its crops, each in order.
    is_emptied = dataset.has_expired and not dataset.documents.current().exists()
    crops = Crop.objects.filter(document__in=files).values_list("pk", flat=True)
    if is_emptied and (ids := _crops_in_order_of_tasks(dataset)):
        erase_some_tasks(dataset.pk, Task.objects.filter(crop__in=ids))
    elif ids := list(crops[: NEIGHBOURS_A_STEP if is_emptied else CROPS_A_STEP]):
        erase_some_tasks(dataset.pk, Task.objects.filter(crop__in=ids))
        delete_rows(Crop, ids)
    elif images := dict(pages.values_list("pk", "image")[:PAGES_A_STEP]):
        erase_some_tasks(dataset.pk, Task.objects.filter(page__in=images))
        erase_files(images.values())
        delete_rows(Page, images)
    elif not _hide(User.objects.operator(), Document.objects.filter(archive__in=files)):
        erase_files(files.values())
        delete_rows(Document, files)
        order_scrub()
    return True


def _crops_in_order_of_tasks(dataset: Dataset) -> list[int]:
    tasks = Task.objects.filter(job__in=dataset.jobs.all(), crop__isnull=False)
    in_order = tasks.order_by("job", "state", "pk").values_list("crop", flat=True)
    return list(in_order[:NEIGHBOURS_A_STEP])


def erase_withdrawn(seconds: float = math.inf) -> None:
    """Also withdraws what has expired. Stops after `seconds`, and the next call goes on."""
    operator, end = User.objects.operator(), time.monotonic() + seconds
    expired = Document.objects.filter(dataset__in=Dataset.objects.expired())
    while _hide(operator, expired) or _erase_a_step(Document.objects.all()):
        if time.monotonic() > end:
            return
        if connection.vendor == "sqlite":
            time.sleep(REST_SECONDS)


def withdraw_donation(actor: User, scan: Scan) -> None:
    scan_actions.require_owner(actor, scan)
    if donation := scan.donation:
        _withdraw(actor, donation.document)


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
    record(actor, audited.SET_EXPIRY, dataset, expires_at=expires_at and expires_at.isoformat())

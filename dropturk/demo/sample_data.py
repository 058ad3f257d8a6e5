"""The demo's receipts, scans and jobs. They are added while it serves, and read by its workers."""

import json
import time
from collections.abc import Mapping
from decimal import Decimal

from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.db import transaction

from dropturk.accounts.models import Pool, Role, User
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED, Status, Work
from dropturk.datasets.actions import add_document
from dropturk.datasets.models import Crop, Dataset, Document, Split
from dropturk.demo.history import add_history
from dropturk.demo.receipts import Receipt, receipt
from dropturk.demo.seeding import email_of
from dropturk.fields.importing import import_labels
from dropturk.jobs import field_labels
from dropturk.jobs.actions import create_job
from dropturk.jobs.kinds.stock import stock_template, word_transcription
from dropturk.scans.actions import add_scan
from dropturk.scans.models import Scan
from dropturk.web.home.views import DEMO_UNFINISHED

RECEIPTS, SCANS = 20, 3
# The other receipts come with labelled fields, which is enough to learn a model from.
FIELDS_LEFT_OPEN = 6


def add() -> None:
    """It can be stopped at any point and called again.

    If a visitor has meanwhile made a step impossible, its refusal is raised and the rest left out.
    """
    dataset_id, pool_id = cache.get(DEMO_UNFINISHED)
    manager = User.objects.get(email=email_of(Role.MANAGER))
    dataset, pool = Dataset.objects.get(pk=dataset_id), Pool.objects.get(pk=pool_id)
    try:
        receipts = add_receipts(manager, dataset)
        scans = add_scans(User.objects.get(email=email_of(Role.SCAN_USER)))
        for work in [*receipts, *scans]:
            wait_for(work)
        with transaction.atomic():
            start_word_job(manager, dataset, pool, receipts)
            start_field_job(manager, dataset, pool, receipts)
            cache.delete(DEMO_UNFINISHED)
    except (Refused, PermissionDenied):
        cache.delete(DEMO_UNFINISHED)
        raise


def add_receipts(manager: User, dataset: Dataset) -> dict[Document, Receipt]:
    """A file that the data set already has is not added again."""
    return {
        add_document(manager, dataset, ContentFile(sample.jpeg, sample.name))[0]: sample
        for sample in map(receipt, range(1, RECEIPTS + 1))
    }


def add_scans(owner: User) -> list[Scan]:
    return [
        owner.scans.filter(name=sample.name).first()
        or add_scan(owner, ContentFile(sample.jpeg, sample.name))
        for sample in map(receipt, range(RECEIPTS + 1, RECEIPTS + SCANS + 1))
    ]


def wait_for(work: Work) -> None:
    row = type(work)._default_manager.filter(pk=work.pk)
    while row.filter(status__in=UNFINISHED).exists():
        time.sleep(0.05)
    if failed := row.filter(status=Status.FAILED).first():
        raise Refused(f"A sample receipt could not be read. {failed.message}")


def start_word_job(
    manager: User, dataset: Dataset, pool: Pool, receipts: Mapping[Document, Receipt]
) -> None:
    job = create_job(
        manager, dataset, word_transcription(), pool, name="Receipt words", budget=Decimal(20)
    )
    truth = {
        crop.pk: printed_text(crop, sample) or crop.reading
        for document, sample in receipts.items()
        for crop in document.crops.all()
    }
    add_history(job, truth)


def printed_text(crop: Crop, sample: Receipt) -> str:
    """What the crop really says, for the simulated workers to type."""
    assert crop.box
    left, top, right, bottom = crop.box
    return " ".join(
        word.text
        for word in sample.words
        if 2 * left < word.box[0] + word.box[2] < 2 * right
        and 2 * top < word.box[1] + word.box[3] < 2 * bottom
    )


def start_field_job(
    manager: User, dataset: Dataset, pool: Pool, receipts: Mapping[Document, Receipt]
) -> None:
    template = stock_template("fields")
    # A held-out page would be shown empty, and a visitor should see the values filled in.
    left_open = dataset.documents.filter(pages__split=Split.TRAIN).order_by("pk")[:FIELDS_LEFT_OPEN]
    labelled = [sample for document, sample in receipts.items() if document not in left_open]
    labels = {sample.name: field_labels.stored(sample.values) for sample in labelled}
    import_labels(manager, template, dataset, ContentFile(json.dumps(labels).encode()))
    # One answer a page, so that a visitor's own answer becomes its label.
    create_job(manager, dataset, template, pool, name="Receipt fields", overlap=1)

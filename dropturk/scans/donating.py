"""Donation closes the loop: a scan's doubtful words go to people, and their labels come back."""

import hashlib
import random
from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import Pool, Role, User
from dropturk.accounts.privacy import Privacy, barrier
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.datasets.actions import create_dataset
from dropturk.datasets.crops import crops_of, store_crops
from dropturk.datasets.cutting import new_page
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.actions import add_new_words, create_job
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.scans import audited
from dropturk.scans.actions import require_owner
from dropturk.scans.models import DOUBTFUL, Donation, DonationProgramme, Scan, ScanPage
from dropturk.scans.returning import set_labels
from ocr_bridge import pipeline

CONSENT = (
    "I may share this document. People who have signed the NDA may see its words and pages, and "
    "models may be trained on them. I can withdraw it at any time, which removes every copy. A "
    "model that has already learnt from it is not erased, and may stay in use."
)
DRIFT_SHARE = 0.05


def open_programme() -> DonationProgramme | None:
    programmes = DonationProgramme.objects.exclude(dataset__in=Dataset.objects.expired())
    return programmes.order_by("pk").last()


@transaction.atomic
def start_programme(actor: User, pool: Pool) -> DonationProgramme:
    """Let people donate scans, for this pool to label."""
    actor.require(Role.MANAGER)
    if reason := barrier(Privacy.CONFIDENTIAL, pool=pool):
        raise Refused(reason)
    # Nobody sends to a pool what they may not see themselves.
    if not actor.has_role(Role.ADMIN) and (reason := barrier(Privacy.CONFIDENTIAL, user=actor)):
        raise Refused(reason)
    if open_programme():
        raise Refused("Donations are already open.")
    name = f"Donated scans, from {timezone.localtime():%Y-%m-%d %H:%M:%S}"
    dataset = create_dataset(actor, name, Privacy.CONFIDENTIAL)
    programme = DonationProgramme.objects.create(dataset=dataset, manager=actor, pool=pool)
    record(actor, audited.OPENED_DONATIONS, dataset, pool=pool.pk)
    return programme


@transaction.atomic
def donate(actor: User, scan: Scan) -> Donation:
    require_owner(actor, scan)
    scan.refresh_from_db(from_queryset=Scan.objects.select_for_update())
    if donation := scan.donation:
        return donation
    if not (programme := open_programme()):
        raise Refused("This site does not take donations.")
    if not scan.pdf:
        raise Refused("A scan can be donated once it has been read.")
    # Neither the file's name nor the file itself, with its metadata, is part of the gift.
    name = f"Donated scan {scan.pk}"
    document = Document.objects.create(
        dataset=programme.dataset,
        uploader=actor,
        name=name,
        sha256=hashlib.sha256(name.encode()).hexdigest(),
        page_count=scan.page_count,
        status=Status.DONE,
        due_at=None,
    )
    donation = Donation.objects.create(scan=scan, document=document, consent=CONSENT)
    record(actor, audited.DONATED, document, scan=scan.pk, consent=CONSENT)
    donation.enqueue()
    return donation


def copy(donation: Donation) -> None:
    document = donation.document
    for page in donation.scan.pages.order_by("number")[document.pages.count() :]:
        copy_page(page, document)
    if document.crops.exists():
        feed_standing_job(document)


def copy_page(source: ScanPage, document: Document) -> None:
    words = source.model_words
    # A PDF's own text needs no label, and would flatter the model in the random sample.
    read = sorted(set(range(len(words))) - set(source.typeset or ()))
    sample = {n for n in read if random.random() < DRIFT_SHARE}
    asked = [n for n in read if n in sample or words[n].confidence < DOUBTFUL]
    with source.image.open("rb") as stored:
        image = stored.read()
    images = pipeline.cut_crops(image, [words[n].quad for n in asked])
    with new_page(document, source.reading, image) as page:
        crops = crops_of(page, words, source.scan.model)
        for n in sample:
            crops[n].is_drift_sample = True
        store_crops([crops[n] for n in asked], images)


@transaction.atomic
def feed_standing_job(document: Document) -> None:
    operator = User.objects.operator()
    programme = DonationProgramme.objects.select_for_update().get(dataset=document.dataset)
    if programme.job and not programme.job.ended_at:
        add_new_words(operator, programme.job)
    else:
        programme.job = create_job(
            operator, programme.dataset, word_transcription(), programme.pool, name="Donated words"
        )
        programme.save()


def end_donations(documents: Iterable[Document]) -> None:
    """For documents that are being withdrawn. Their labels leave the scans with them."""
    donations = Donation.objects.filter(document__in=documents)
    for page in ScanPage.objects.filter(scan__in=donations.values("scan")).exclude(labels={}):
        set_labels(page, {})
    donations.delete()

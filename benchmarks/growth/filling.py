"""Large data sets, scan collections and audit logs, written in bulk."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import msgspec
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.db.models import CharField, F, UUIDField, Value
from django.db.models.functions import Cast, LPad
from PIL import Image
from tqdm import trange

from dropturk.accounts.models import User
from dropturk.audit.models import Event
from dropturk.base.rows import insert_from
from dropturk.base.work import Status
from dropturk.datasets.crops import crops_of, store_crops
from dropturk.datasets.models import Crop, Dataset, Document, Label, Origin, Page, Split
from dropturk.jobs.models import Answer, AnswerSlot, Job, Lease
from dropturk.scans.models import Scan, ScanPage
from dropturk.scans.search import index_terms
from ocr_bridge.page import Word, quad_of

WORDS_A_PAGE, WORDS_A_SCANNED_PAGE, PAGES_A_SCAN = 200, 150, 10
FINISHED = {"status": Status.DONE, "due_at": None}

# A word's text and its image.
Sample = tuple[str, bytes]


def add_pages(dataset: Dataset, count: int, samples: Iterator[Sample]) -> None:
    """Documents of one page, whose words have been read but have no label."""
    Image.effect_noise((400, 500), 20).save(scan := io.BytesIO(), "JPEG")
    operator = User.objects.operator()
    places = [(at % 10 * 40, at // 10 * 25) for at in range(WORDS_A_PAGE)]
    for n in trange(count, desc="Filling", disable=None, leave=False):
        texts, images = zip(*islice(samples, WORDS_A_PAGE), strict=True)
        words = [
            Word(text, quad_of(x, y, x + 36, y + 20), line=y // 25)
            for text, (x, y) in zip(texts, places, strict=True)
        ]
        with transaction.atomic():
            document = Document.objects.create(
                dataset=dataset, name=f"{n}.jpg", sha256=str(n), uploader=operator, **FINISHED
            )
            page = Page.objects.create(
                document=document,
                number=1,
                width=400,
                height=500,
                sha256=f"{dataset.pk}/{n}",
                is_complete=True,
                split=Split.TRAIN if n % 5 else Split.TEST,
                image=ContentFile(scan.getvalue(), "page"),
            )
            crops = crops_of(page, words, read_by=None)
            for crop, text in zip(crops, texts, strict=True):
                crop.reading = text
            store_crops(crops, images)


def label_as_read(dataset: Dataset) -> None:
    crops = Crop.objects.filter(document__dataset=dataset)
    insert_from(crops, Label, crop=F("pk"), text=F("reading"), origin=Origin.BLIND, confidence=0.99)


def answer_everything(job: Job, worker: User) -> None:
    """A lease and an answer for each place. The job's totals are left as they were."""
    key = Cast(LPad(Cast("pk", CharField()), 32, Value("0")), UUIDField())
    places = AnswerSlot.objects.filter(job=job).annotate(key=key)
    shared: dict[str, Any] = {"task": F("task"), "slot": F("pk"), "worker": worker.pk}
    insert_from(places, Lease, id=F("key"), **shared)
    insert_from(places, Answer, lease=F("key"), job=job.pk, text="word", credit=1.0, **shared)


def add_scanned_pages(owner: User, count: int, vocabulary: Sequence[str], rng: Random) -> None:
    box = quad_of(0, 0, 40, 12)
    with transaction.atomic():
        for _ in trange(count // PAGES_A_SCAN, desc="Filling", disable=None, leave=False):
            scan = Scan.objects.create(owner=owner, name="scan.pdf", **FINISHED)
            rows = []
            for number in range(1, PAGES_A_SCAN + 1):
                # Every real page has a number or two that no other has.
                texts = [
                    *rng.choices(vocabulary, k=WORDS_A_SCANNED_PAGE),
                    str(rng.randrange(10**8)),
                ]
                words = [Word(text, box) for text in texts]
                stored = {
                    "words": msgspec.to_builtins(words),
                    "terms": index_terms(owner.pk, words),
                }
                rows.append(ScanPage(scan=scan, number=number, width=800, height=1000, **stored))
            ScanPage.objects.bulk_create(rows)


def add_events(dataset: Dataset, actor: User) -> None:
    """One for each word, which makes a log as large as the data set."""
    crops = Crop.objects.filter(document__dataset=dataset)
    about: dict[str, Any] = {"subject_type": "crop", "subject_id": F("pk")}
    insert_from(crops, Event, actor=actor.pk, action="corrected", **about)


def analyse() -> None:
    """PostgreSQL would have done so by itself, had the rows come in over hours."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")

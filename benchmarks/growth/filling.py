"""Large data sets, scan collections and audit logs, written in bulk."""

import io
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import islice
from random import Random
from typing import Any

import msgspec
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.db.models import CharField, F, OuterRef, Subquery, Sum, UUIDField, Value
from django.db.models.functions import Cast, LPad
from django.utils import timezone
from PIL import Image
from tqdm import trange

from dropturk.accounts.models import User
from dropturk.audit.models import Event
from dropturk.base.rows import insert_from
from dropturk.base.work import Status
from dropturk.datasets.crops import crops_of, store_crops
from dropturk.datasets.models import Crop, Dataset, Document, Label, Origin, Page, Split
from dropturk.jobs.models import Answer, Job, JobTotals, Lease, Task
from dropturk.jobs.outcomes.amounts import hour_of
from dropturk.scans.models import Scan, ScanPage
from dropturk.scans.search import index_terms
from ocr_bridge.page import Word, quad_of

WORDS_A_PAGE, WORDS_A_SCANNED_PAGE, PAGES_A_SCAN = 200, 150, 10
CONFIDENCE, PAY, ANSWERS_A_SHIFT = 0.99, Decimal("0.01"), 250
FINISHED: dict[str, Any] = {"status": Status.DONE, "due_at": None}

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
                dataset=dataset,
                name=f"{n}.jpg",
                sha256=str(n),
                uploader=operator,
                file=ContentFile(scan.getvalue(), "document"),
                **FINISHED,
            )
            page = Page.objects.create(
                document=document,
                number=1,
                width=400,
                height=500,
                sha256=f"{dataset.pk}/{n}",
                is_complete=True,
                split=Split.TEST if n % 5 == 4 else Split.TRAIN,
                image=ContentFile(scan.getvalue(), "page"),
            )
            crops = crops_of(page, words, read_by=None)
            for crop, text in zip(crops, texts, strict=True):
                crop.reading = text
            store_crops(crops, images)


def label_as_read(dataset: Dataset) -> None:
    crops = Crop.objects.filter(document__dataset=dataset)
    insert_from(
        crops, Label, crop=F("pk"), text=F("reading"), origin=Origin.BLIND, confidence=CONFIDENCE
    )


@transaction.atomic
def answer_everything(job: Job) -> None:
    """The pool's members type what the model read, one answer a task, spread over some days.

    The totals are filled in to match, so that `dropturk check` finds no difference.
    """
    assert job.pool
    now = hour_of(timezone.now())
    job.slots.close()
    reading = Subquery(Crop.objects.filter(pk=OuterRef("crop")).values("reading"))
    result = {"text": reading, "origin": Origin.BLIND, "confidence": CONFIDENCE}
    done = job.tasks.update(
        state=Task.State.DONE, closed_by=Task.Closer.PEOPLE, closed_at=now, **result
    )
    blind = job.tasks.filter(crop__split=Split.TEST).count()
    JobTotals.objects.filter(job=job).update(
        done=done,
        confidence=done * CONFIDENCE,
        blind_done=blind,
        blind_confidence=blind * CONFIDENCE,
        answers=done,
        spent=done * PAY,
    )
    key = Cast(LPad(Cast("pk", CharField()), 32, Value("0")), UUIDField())
    slots = job.slots.annotate(key=key, typed=F("task__text"))
    first, workers = job.slots.earliest("pk").pk, list(job.pool.members.order_by("pk"))
    for shift, start in enumerate(range(first, first + done, ANSWERS_A_SHIFT)):
        days_ago, turn = divmod(shift, len(workers))
        worker, hour = workers[turn], now - timedelta(days=days_ago)
        own = slots.filter(pk__gte=start, pk__lt=start + ANSWERS_A_SHIFT)
        shared: dict[str, Any] = {"task": F("task"), "slot": F("pk"), "worker": worker.pk}
        insert_from(own, Lease, id=F("key"), **shared)
        shared |= {"lease": F("key"), "text": F("typed"), "answered_at": hour, "pay": PAY}
        count = insert_from(own, Answer, job=job.pk, **shared)
        job.hourly_work.create(
            worker=worker, hour=hour, answers=count, closed=count, pay=count * PAY
        )
    for worker_id, count in job.hourly_work.values_list("worker").annotate(Sum("answers")):
        job.worker_records.create(worker_id=worker_id, answers=count, closed=count, pay=count * PAY)


def add_scanned_pages(owner: User, count: int, vocabulary: Sequence[str], rng: Random) -> None:
    box = quad_of(0, 0, 40, 12)
    with transaction.atomic():
        for _ in trange(count // PAGES_A_SCAN, desc="Filling", disable=None, leave=False):
            scan = Scan.objects.create(owner=owner, name="scan.pdf", notes=[], **FINISHED)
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

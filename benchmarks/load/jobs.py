"""Large data sets and jobs, written in bulk."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import connection, transaction
from django.db.models import CharField, F, OuterRef, Q, Subquery, UUIDField, Value
from django.db.models.functions import Cast, LPad

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.base.rows import insert_from
from dropturk.base.work import Status
from dropturk.datasets.crops import store_crops
from dropturk.datasets.models import Crop, CropImage, Dataset, Document, Label, Origin, Split
from dropturk.jobs.models import (
    Answer,
    AnswerSlot,
    Decision,
    HourlyWork,
    Job,
    JobTotals,
    Lease,
    Task,
)
from dropturk.jobs.outcomes import record_decisions
from dropturk.quality.misreadings import misreading
from dropturk.quality.typists import made_up_words
from dropturk.registry.serving import live_model
from tests.factories import make_dataset, picture

WORDS_A_DOCUMENT = 250
MODEL_ACCURACY = 0.85
DONE, DISPUTED, MISTAKEN = 0.9, 0.01, 0.05
ANSWERS_A_WORD, ANSWERS_A_SHIFT = 1.3, 1000


@contextmanager
def in_bulk() -> Iterator[None]:
    """One transaction, in which PostgreSQL takes the foreign keys on trust."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET LOCAL session_replication_role = replica")
        yield


@cache
def drawn_words() -> dict[str, bytes]:
    texts = dict.fromkeys(made_up_words(2 * WORDS_A_DOCUMENT, random.Random(0)))
    return {text: picture(text) for text in list(texts)[:WORDS_A_DOCUMENT]}


@in_bulk()
def dataset_of(words: int, owner: User, privacy: Privacy = Privacy.INTERNAL) -> Dataset:
    """One document of gold, and copies of its crops for people to label."""
    dataset, rng, model = make_dataset(owner, privacy=privacy), random.Random(0), live_model()
    finished = {"dataset": dataset, "uploader": owner, "status": Status.DONE, "due_at": None}
    count = -(-words // WORDS_A_DOCUMENT)
    known, *others = Document.objects.bulk_create(
        Document(name=f"{n}.zip", sha256=str(n), kind=Document.Kind.CROPS, **finished)
        for n in range(1 + count)
    )
    gold = {
        text: Crop(
            document=known,
            name=f"{n}.png",
            split=Split.TRAIN if n % 5 else Split.TEST,
            reading=text if rng.random() < MODEL_ACCURACY else misreading(text, rng),
            confidence=0.9,
            read_by=model,
        )
        for n, text in enumerate(drawn_words())
    }
    store_crops(list(gold.values()), list(drawn_words().values()))
    imported = {"origin": Origin.IMPORTED, "gold": Decision.Gold.YES}
    record_decisions(dataset.pk, [Decision(crop=c, text=t, **imported) for t, c in gold.items()])
    same: dict[str, Any] = {f: F(f) for f in ("name", "split", "reading", "confidence", "read_by")}
    for n, document in enumerate(others):
        source = known.crops.order_by("pk")[: words - n * WORDS_A_DOCUMENT]
        insert_from(source, Crop, document=document.pk, position=F("pk"), **same)
    pixels = Subquery(CropImage.objects.filter(pk=OuterRef("position")).values("data"))
    copies = Crop.objects.filter(document__dataset=dataset).exclude(document=known)
    insert_from(copies.annotate(pixels=pixels), CropImage, crop=F("pk"), data=F("pixels"))
    return dataset


@in_bulk()
def work_through(job: Job) -> None:
    """Make it look as if those who have begun the job had done 90% of what nobody has touched."""
    tasks = job.tasks.exclude(state=Task.State.GOLD)
    first = tasks.filter(~Q(state=Task.State.OPEN) | Q(leases__isnull=False)).latest("pk").pk + 1
    untouched = job.tasks.filter(pk__gte=first, state=Task.State.OPEN).count()
    done = tasks.filter(pk__range=(first, first + int(DONE * untouched)))
    disputed = done.filter(pk__lt=first + int(DISPUTED * untouched))
    finished = done.update(state=Task.State.DONE, closed_by=Task.Closer.PEOPLE, confidence=0.995)
    in_review = disputed.update(state=Task.State.REVIEW, closed_by="", confidence=0)
    JobTotals.objects.filter(job=job).update(
        done=F("done") + finished - in_review,
        in_review=F("in_review") + in_review,
        confidence=F("confidence") + 0.995 * (finished - in_review),
    )
    labelled = done.filter(state=Task.State.DONE)
    insert_from(labelled, Label, crop=F("crop"), text="word", origin="blind")

    workers = list(job.worker_records.order_by("pk").values_list("worker", flat=True))
    slots = AnswerSlot.objects.filter(task__in=done)
    slots.update(is_wanted=False)
    key = Cast(LPad(Cast("pk", CharField()), 32, Value("0")), UUIDField())
    for remainder, worker in enumerate(workers):
        own = (
            slots.alias(remainder=F("pk") % len(workers))
            .filter(remainder=remainder)
            .annotate(key=key)
        )
        shared: dict[str, Any] = {"task": F("task"), "slot": F("pk"), "worker": worker}
        insert_from(own, Lease, id=F("key"), **shared)
        insert_from(own, Answer, lease=F("key"), job=job.pk, text="word", credit=1.0, **shared)
    wrong = job.answers.alias(remainder=F("pk") % int(1 / MISTAKEN)).filter(
        remainder=0, task__gte=first
    )
    wrong.update(text="w0rd", credit=0)

    start = job.hourly_work.earliest("hour").hour
    shifts = int(ANSWERS_A_WORD * DONE * untouched) // ANSWERS_A_SHIFT
    counts = {
        "answers": ANSWERS_A_SHIFT,
        "judged": ANSWERS_A_SHIFT,
        "right": 0.95 * ANSWERS_A_SHIFT,
    }
    HourlyWork.objects.bulk_create(
        HourlyWork(
            job=job, hour=start - timedelta(hours=1 + back), worker_id=workers[remainder], **counts
        )
        for back, remainder in (divmod(n, len(workers)) for n in range(shifts))
    )

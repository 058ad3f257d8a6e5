"""How long the manager's pages take as a job grows.

    python -m benchmarks.dashboards [--tasks 10000 --tasks 100000 --tasks 1000000]

Each size gets a SQLite database of its own. A week of simulated work goes through the real job
code on 800 words. The rest of the job is written in bulk as if it were 90% done: a task and an
answer for each word, and an hourly total for every 1,000 answers. Times are medians of whole
requests through Django's test client, in CPU time.
"""

import json
import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from multiprocessing import get_context
from typing import TYPE_CHECKING, Any

import click

from dropturk.config.startup import start_django
from dropturk.quality.typists import made_up_words

if TYPE_CHECKING:
    from dropturk.jobs.models import Job

SIMULATED_WORDS = 800
DONE, DISPUTED, MISTAKEN = 0.9, 0.01, 0.05
ANSWERS_A_WORD, ANSWERS_A_SHIFT = 1.3, 1000
REQUESTS = 21


def simulated_job() -> "Job":
    from dropturk.accounts.models import Pool, Role, User
    from dropturk.datasets.actions import create_dataset
    from dropturk.datasets.crops import store_crops
    from dropturk.datasets.models import Crop, Document
    from dropturk.jobs.actions import create_job
    from dropturk.jobs.history import add_history
    from dropturk.jobs.kinds.stock import word_transcription

    manager = User.objects.create(email="manager@example.com", roles=[Role.MANAGER])
    dataset = create_dataset(manager, "Benchmark", "internal")
    document = Document.objects.create(dataset=dataset, uploader=manager, due_at=None)
    texts = made_up_words(SIMULATED_WORDS, random.Random(0))
    crops = [Crop(document=document, split="train", reading=t, confidence=0.9) for t in texts]
    store_crops(crops, [bytes(1500)] * len(crops))
    pool = Pool.objects.create(name="Benchmark", pay_per_hour=18)
    pool.refresh_from_db()
    job = create_job(manager, dataset, word_transcription(), pool, name="Benchmark")
    add_history(job, {crop.pk: crop.reading for crop in crops})
    return job


def grow(job: "Job", tasks: int) -> None:
    from django.db.models import CharField, F, Value
    from django.db.models.functions import Cast, LPad

    from dropturk.datasets.models import Crop, Label
    from dropturk.jobs.actions import add_new_words
    from dropturk.jobs.books import open_books
    from dropturk.jobs.models import Answer, Lease, Place, Shift, Task
    from dropturk.jobs.rows import insert_from

    document = job.dataset.documents.get()
    while (missing := tasks - document.crops.count()) > 0:
        insert_from(document.crops.all()[:missing], Crop, document=document.pk, split="train")
    first = Task.objects.latest("pk").pk + 1
    added = add_new_words(job.owner, job)
    done = job.tasks.filter(pk__range=(first, first + int(DONE * added)))
    disputed = done.filter(pk__lt=first + int(DISPUTED * added))
    with open_books(job) as books:
        books.count_tasks(done, -1)
        done.update(state=Task.State.DONE, confidence=0.995)
        disputed.update(state=Task.State.REVIEW)
        books.count_tasks(done, 1)
    labelled = done.filter(state=Task.State.DONE)
    insert_from(labelled, Label, crop=F("crop"), text="word", origin="blind")

    workers = list(job.standings.order_by("pk").values_list("worker", flat=True))
    places = Place.objects.filter(task__in=done)
    places.update(is_wanted=False)
    key = LPad(Cast("pk", CharField()), 32, Value("0"))
    for turn, worker in enumerate(workers):
        own = places.alias(turn=F("pk") % len(workers)).filter(turn=turn).annotate(key=key)
        shared: dict[str, Any] = {"task": F("task"), "place": F("pk"), "worker": worker}
        insert_from(own, Lease, id=F("key"), **shared)
        insert_from(own, Answer, lease=F("key"), job=job.pk, text="word", credit=1.0, **shared)
    wrong = job.answers.alias(turn=F("pk") % int(1 / MISTAKEN)).filter(turn=0, task__gte=first)
    wrong.update(text="w0rd", credit=0)

    start = job.shifts.earliest("hour").hour
    shifts = int(ANSWERS_A_WORD * DONE * added) // ANSWERS_A_SHIFT
    counts = {
        "answers": ANSWERS_A_SHIFT,
        "judged": ANSWERS_A_SHIFT,
        "right": 0.95 * ANSWERS_A_SHIFT,
    }
    Shift.objects.bulk_create(
        Shift(job=job, hour=start - timedelta(hours=1 + back), worker_id=workers[turn], **counts)
        for back, turn in (divmod(n, len(workers)) for n in range(shifts))
    )


def measure(tasks: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("DROPTURK_")]:
            del os.environ[name]
        os.environ.update(DROPTURK_HOME=home, DJANGO_SETTINGS_MODULE="dropturk.config.settings")
        start_django()
        from django.db import transaction
        from django.test import Client
        from django.urls import reverse

        with transaction.atomic():
            job = simulated_job()
            grow(job, tasks)
        client = Client(headers={"Host": "localhost"})
        client.force_login(job.owner)
        pages = {
            "overview": reverse("jobs:overview"),
            "job": reverse("jobs:detail", args=[job.pk]),
            "workers": reverse("workers:list"),
            "worker": reverse("workers:detail", args=[job.standings.earliest("pk").worker_id]),
            "review": reverse("review:queue", args=[job.pk]),
            "search": reverse("review:search", args=[job.dataset_id]),
        }

        def milliseconds(address: str) -> float:
            began = time.process_time()
            assert client.get(address).status_code == 200
            return 1000 * (time.process_time() - began)

        return {
            name: round(statistics.median(milliseconds(address) for _ in range(REQUESTS)), 1)
            for name, address in pages.items()
        }


@click.command()
@click.option("--tasks", "sizes", type=int, multiple=True, default=(10_000, 100_000, 1_000_000))
def main(sizes: tuple[int, ...]) -> None:
    result: dict[str, float] = {}
    for size in sizes:
        # A process for each, since Django is set up on one database for good.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            times = apart.submit(measure, size).result()
        if not result:
            click.echo(f"{'tasks':>10}" + "".join(f"{name + ' ms':>13}" for name in times))
        click.echo(f"{size:>10,}" + "".join(f"{ms:>13.1f}" for ms in times.values()))
        result |= {f"{name}_ms_at_{size}": ms for name, ms in times.items()}
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()

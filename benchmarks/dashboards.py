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
from multiprocessing import get_context
from typing import TYPE_CHECKING

import click

from dropturk.ops.startup import start_django
from dropturk.quality.typists import made_up_words

if TYPE_CHECKING:
    from dropturk.jobs.models import Job

SIMULATED_WORDS = 800
REQUESTS = 21


def simulated_job() -> "Job":
    from dropturk.accounts.models import Pool, Role, User
    from dropturk.datasets.actions import create_dataset
    from dropturk.datasets.crops import store_crops
    from dropturk.datasets.models import Crop, Document
    from dropturk.demo.history import add_history
    from dropturk.jobs.actions import create_job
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
    from benchmarks.load.jobs import work_through
    from dropturk.base.rows import insert_from
    from dropturk.datasets.models import Crop
    from dropturk.jobs.actions import add_new_words

    document = job.dataset.documents.get()
    while (missing := tasks - document.crops.count()) > 0:
        insert_from(document.crops.all()[:missing], Crop, document=document.pk, split="train")
    add_new_words(job.owner, job)
    work_through(job)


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
            "worker": reverse("workers:detail", args=[job.worker_records.earliest("pk").worker_id]),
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

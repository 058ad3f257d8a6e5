"""One size of the benchmark: its inputs, the person who uses them, and the stopwatch."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import click
from celery import current_app
from click.testing import CliRunner
from django.db import connection
from django.test import Client
from django.urls import reverse

from benchmarks.growth import filling
from dropturk import cli
from dropturk.accounts.models import Pool, Role, User
from dropturk.accounts.pools import create_pool
from dropturk.accounts.privacy import Privacy
from dropturk.datasets import summaries
from dropturk.datasets.actions import create_dataset
from dropturk.datasets.models import Dataset
from dropturk.jobs.actions import create_job
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.models import Job
from dropturk.tokens.actions import create_token
from dropturk.tokens.models import TOKEN_ROLES
from ocr_bridge import formats, pipeline

DOCUMENTS, WORKERS = 50, 10
READINGS = 3


class Feature(NamedTuple):
    name: str
    through: str
    # Whether its own input is ten times as large, and not only what is stored around it.
    grows: bool


class Cost(NamedTuple):
    ms: float
    # Of this process, so without the sandbox or PostgreSQL.
    cpu_ms: float
    queries: int


class Material:
    def __init__(self, folder: Path) -> None:
        self.pages = formats.load(folder).pages[:20]
        self.samples: list[filling.Sample] = []
        for page in self.pages:
            images = pipeline.cut_crops(page.image.read_bytes(), [w.quad for w in page.words])
            self.samples += zip((word.text for word in page.words), images, strict=True)
        self.vocabulary = [part for text, _ in self.samples for part in text.split()]


class Stage:
    def __init__(self, material: Material, scratch: Path, size: int) -> None:
        self.material, self.size, self.folder = material, size, scratch / f"{size}x"
        self.folder.mkdir()
        self.costs: dict[Feature, Cost] = {}
        self.user = User.objects.create(email=f"size-{size}@example.com", roles=Role.values)
        _, secret = create_token(self.user, "Benchmark", TOKEN_ROLES)
        self.client = Client(headers={"host": "localhost", "authorization": f"Bearer {secret}"})
        self.client.force_login(self.user)

    def run(self, groups: Iterable[Callable[["Stage"], None]]) -> dict[Feature, Cost]:
        for group in groups:
            group(self)
        return self.costs

    def new_dataset(self, name: str, privacy: str = Privacy.INTERNAL) -> Dataset:
        return create_dataset(self.user, f"{name} {self.size}", privacy)

    def filled(self, name: str, pages: int) -> Dataset:
        dataset = self.new_dataset(name, Privacy.PUBLIC)
        filling.add_pages(dataset, pages, cycle(self.material.samples))
        return dataset

    def worked_through(self, name: str, pages: int) -> Job:
        """Every word of its data set has a task, an answer, a label and an event in the log."""
        dataset = self.filled(name, pages)
        job = create_job(self.user, dataset, word_transcription(), self.pool, name=name, overlap=1)
        filling.answer_everything(job)
        filling.label_as_read(dataset)
        filling.add_events(dataset, self.user)
        summaries.write_missing()  # As the schedule would have done.
        filling.analyse()
        return job

    @cached_property
    def pool(self) -> Pool:
        pool = create_pool(self.user, f"Typists {self.size}", pay_per_answer=filling.PAY)
        typists = (
            User(email=f"typist-{self.size}-{n}@example.com", roles=[Role.ANNOTATOR])
            for n in range(WORKERS * self.size)
        )
        pool.members.set(User.objects.bulk_create(typists))
        return pool

    @cached_property
    def job(self) -> Job:
        return self.worked_through("Labelled", DOCUMENTS * self.size)

    @property
    def labelled(self) -> Dataset:
        return self.job.dataset

    @cached_property
    def small(self) -> Dataset:
        """A tenth of `labelled`, for features that come in many forms."""
        return self.worked_through("Small", DOCUMENTS * self.size // 10).dataset

    @contextmanager
    def signed_in_as(self, user: User) -> Iterator[None]:
        self.client.force_login(user)
        yield
        self.client.force_login(self.user)

    @contextmanager
    def timing(self, name: str, through: str, *, grows: bool = False) -> Iterator[None]:
        """If a feature is timed again, the fastest time stands."""
        queries = 0

        def count(execute: Callable[..., Any], *arguments: Any) -> Any:
            nonlocal queries
            queries += 1
            return execute(*arguments)

        clock, cpu = time.perf_counter(), time.process_time()
        with connection.execute_wrapper(count):
            yield
        cost = Cost(
            1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu), queries
        )
        feature = Feature(name, through, grows)
        self.costs[feature] = min(cost, self.costs.get(feature, cost))

    def send(self, method: str, path: str, data: Any = "", **options: Any) -> Any:
        """The background work that a request queues is done before it returns."""
        current_app.conf.task_always_eager = True
        try:
            response = getattr(self.client, method)(path, data, **options)
            response.getvalue()
        finally:
            current_app.conf.task_always_eager = False
        assert response.status_code < 400, f"{path} answered {response.content[:300]!r}"
        return response

    def submit(self, route: str, *ids: int, **form: Any) -> Any:
        return self.send("post", reverse(route, args=ids), form)

    def upload(self, path: str, **form: Any) -> Any:
        return self.send("post", f"/api/v1/{path}", form).json()

    def post(self, path: str, **body: Any) -> Any:
        response = self.send("post", f"/api/v1/{path}", body, content_type="application/json")
        return response.json() if response.content else None

    def lease(self, job: int, count: int) -> list[Any]:
        path = reverse("workbench:sync", args=[job])
        reply = self.send("post", path, {"want": count}, content_type="application/json")
        return reply.json()["items"]

    def command(self, *words: object, program: click.Command = cli.main) -> None:
        result = CliRunner().invoke(program, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output[-2000:]

    def time_page(
        self, name: str, route: str, *ids: int, grows: bool = False, **query: Any
    ) -> None:
        self._time_reading(Feature(name, "page", grows), reverse(route, args=ids), query)

    def time_list(self, name: str, path: str, grows: bool = False, **query: Any) -> None:
        self._time_reading(Feature(name, "API", grows), f"/api/v1/{path}", query)

    def _time_reading(self, feature: Feature, path: str, query: dict[str, Any]) -> None:
        for _ in range(READINGS):
            with self.timing(feature.name, feature.through, grows=feature.grows):
                self.send("get", path, query)

"""People who carry on through every fault, trying again as their browsers would."""

import io
import threading
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

import httpx
from django.urls import reverse

from benchmarks.load.jobs import dataset_of
from benchmarks.load.people import Annotator, Office, paper, zip_of_crops
from dropturk.datasets.ready_cut import CROPS_AT_A_TIME
from dropturk.registry.serving import live_model
from tests.factories import make_dataset

PEOPLE_A_JOB = 4
OVERLAP = 2
PAGES = 2
CROPS = CROPS_AT_A_TIME + 20
RETRY_SECONDS = 0.2


class Traffic:
    def __init__(self, url: str, words: int) -> None:
        self.office = Office(url)
        self.inbox = make_dataset(self.office.user)
        self.live_model = live_model().pk
        self.jobs, self.annotators = [], []
        for overlap in (None, OVERLAP):
            dataset = dataset_of(words, self.office.user)
            job, annotators, _ = self.office.start_job(dataset, PEOPLE_A_JOB, overlap)
            self.jobs.append(job)
            self.annotators += annotators
        self.labelled = dataset
        self.calm, self.over = threading.Event(), threading.Event()
        # The names of what the server has said that it accepted.
        self.documents: list[str] = []
        self.scans: list[str] = []
        self.exports: list[str] = []
        self.broken_downloads = self.retries = 0

    def insist(self, request: Callable[[], Any]) -> Any:
        """What the request returns, or None if the run ends first."""
        while not self.over.is_set():
            try:
                return request()
            except httpx.HTTPError:
                self.retries += 1
                time.sleep(RETRY_SECONDS)
        return None

    def label(self, annotator: Annotator) -> None:
        """At a pace that outlasts the faults, and then flat out."""
        rng = annotator.rng
        while not self.over.wait(0 if self.calm.is_set() and annotator.hand else 0.4):
            annotator.type(10 if self.calm.is_set() else rng.randint(1, 4))
            if annotator.outbox and rng.random() < 0.1:
                last = annotator.outbox[-1]
                annotator.outbox.append(last | {"revision": 1})  # An undo.
            if annotator.outbox and annotator.acknowledged and rng.random() < 0.1:
                annotator.outbox.append(annotator.acknowledged[-1])  # A receipt gone astray.
            self.insist(annotator.sync)

    def hand_in_work(self, round_: int) -> None:
        name, content = f"{round_}.tiff", paper(round_, PAGES)
        self.insist(partial(self.office.scan, name, content))
        self.scans.append(name)
        if round_ % 4 == 3:
            name, content = f"{round_}.zip", zip_of_crops(round_, CROPS)
        self.insist(partial(self.office.upload, self.inbox, name, content))
        self.documents.append(name)
        self.insist(partial(self.office.export, self.labelled, f"Export {round_}"))
        self.exports.append(f"Export {round_}")

    def train(self) -> None:
        self.insist(partial(self.office.train, self.labelled, self.live_model, minutes=0.25))

    def watch_exports(self) -> None:
        """Whatever can be downloaded, at whatever moment, must be whole."""
        for turn in count():
            if self.over.wait(0.3):
                return
            path = reverse("exports:download", args=[len(self.exports) + turn % 2])
            with suppress(httpx.TransportError):
                response = self.office.http.get(path)
                self.broken_downloads += response.is_success and not is_whole(response.content)


def is_whole(archive: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            return opened.testzip() is None
    except zipfile.BadZipFile:
        return False

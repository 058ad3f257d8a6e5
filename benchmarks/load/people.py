"""Simulated people, who reach the server as a browser does."""

import io
import random
import zipfile
from collections.abc import Mapping
from functools import cache
from typing import Any

import httpx
from django.test import Client
from django.urls import reverse
from PIL import Image

from benchmarks.load.installation import browser
from benchmarks.load.jobs import drawn_words
from dropturk.accounts.models import Pool, Role, User
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Dataset
from dropturk.demo.simulation import tempting
from dropturk.jobs.kinds.protocol import Kind
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.models import Job
from dropturk.quality.typists import Typist
from dropturk.quality.workers import WINDOW
from dropturk.web.workbench.screen import HEARTBEAT_SECONDS, LULL_SECONDS, watch_seconds
from tests.factories import make_pool, make_user, picture

CSRF_TOKEN = "simulated".ljust(32, "0")
TYPIST = Typist("careful", 0.97)
HAND = Kind.hand
# The median, and the sigma of a log-normal: one word in thirty takes over five seconds.
SECONDS_A_WORD, PACE_SPREAD = 2, 0.5
# How a form answers when it has accepted what was sent.
ACCEPTED = httpx.codes.FOUND


def signed_in(url: str, user: User) -> httpx.Client:
    client = Client()
    client.force_login(user)
    cookies = f"sessionid={client.cookies['sessionid'].value}; csrftoken={CSRF_TOKEN}"
    return browser(url, headers={"Cookie": cookies, "X-CSRFToken": CSRF_TOKEN})


@cache
def what_pictures_say() -> dict[str, str]:
    return {data_url(image): text for text, image in drawn_words().items()}


class Annotator:
    """Speaks the workbench's protocol, and keeps each reply until it has a receipt."""

    def __init__(self, http: httpx.Client, user: User, job: Job) -> None:
        self.http, self.path = http, reverse("workbench:sync", args=[job.pk])
        self.watch_seconds = watch_seconds(job.dataset.privacy)
        self.rng = random.Random(user.pk)
        self.hand: list[dict[str, Any]] = []
        self.outbox: list[dict[str, Any]] = []
        self.acknowledged: list[dict[str, Any]] = []
        self.supply = "more"
        # The seconds still needed for the word on show.
        self.thinking = 0.0

    def type(self, words: int) -> None:
        for item in self.hand[:words]:
            truth = what_pictures_say()[item["image"]]
            text = TYPIST.types(truth, tempting(truth, ""), self.rng)
            reply = {"lease": item["lease"], "text": text, "revision": 0, "milliseconds": 2000}
            self.outbox.append(reply)
        del self.hand[:words]

    def type_until_sending(self) -> None:
        """Answer as the workbench lets a person, until it would send. The clock is simulated."""
        seconds, until_watch = 0.0, float(self.watch_seconds)
        while len(self.hand) > HAND / 2:
            word = self.thinking or SECONDS_A_WORD * self.rng.lognormvariate(0, PACE_SPREAD)
            until_sent = min(LULL_SECONDS, HEARTBEAT_SECONDS - seconds) if self.outbox else word
            passed = min(word, until_sent)
            seconds, self.thinking = seconds + passed, word - passed
            until_watch -= passed
            while until_watch < 0:
                self.check_access()
                until_watch += self.watch_seconds
            if self.thinking:
                return
            self.type(1)
            if len(self.acknowledged) < WINDOW:
                return

    def sync(self, hand: int = HAND) -> None:
        """Hand in replies, renew the hand, and fill it up once it is half empty."""
        want = hand - len(self.hand) if len(self.hand) <= hand / 2 else 0
        renew = [item["lease"] for item in self.hand]
        asked = {"replies": self.outbox, "renew": renew, "want": want}
        answer = self.post(asked)
        for reply, receipt in zip(self.outbox, answer["receipts"], strict=True):
            assert not receipt["refusal"], receipt
            self.acknowledged.append(reply)
        self.outbox = []
        self.hand = [item for item in self.hand if item["lease"] in answer["held"]]
        self.hand += answer["items"]
        self.supply = answer.get("supply", self.supply)

    def check_access(self) -> None:
        """Ask whether the hand may stay on screen, and keep the answers for their batch."""
        renew = [item["lease"] for item in self.hand]
        assert len(self.post({"renew": renew, "standing": False})["held"]) == len(renew)

    def post(self, asked: dict[str, Any]) -> dict[str, Any]:
        return self.http.post(self.path, json=asked).raise_for_status().json()


class Office:
    """One person who manages, engineers and scans."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.user = make_user(Role.MANAGER, Role.ENGINEER, Role.SCAN_USER, signed=True)
        self.http = signed_in(url, self.user)

    def post(self, path: str, form: Mapping[str, Any], **options: Any) -> httpx.Response:
        response = self.http.post(path, data=form, **options)
        if response.is_server_error:
            response.raise_for_status()
        assert response.status_code == ACCEPTED, f"{path} refused its form."
        return response

    def start_job(
        self, dataset: Dataset, people: int, overlap: int | None = None
    ) -> tuple[Job, list[Annotator], float]:
        """A job for accounts that are marked as simulated, which may answer at any speed."""
        users = [make_user(Role.ANNOTATOR, is_simulated=True) for _ in range(people)]
        job, took = self.post_job(dataset, make_pool(*users), overlap)
        return job, [Annotator(signed_in(self.url, user), user, job) for user in users], took

    def post_job(
        self, dataset: Dataset, pool: Pool, overlap: int | None = None, pauses_workers: bool = True
    ) -> tuple[Job, float]:
        """The job, and the seconds that the request took."""
        pool.managers.add(self.user)
        form = {
            "name": dataset.name,
            "template": word_transcription().pk,
            "workforce": pool.pk,
            "asking": "fixed" if overlap else "target",
            "overlap": overlap or 1,
            "target": 99,
            "priority": 0,
            "pauses_workers": pauses_workers,
        }
        took = self.post(reverse("jobs:new", args=[dataset.pk]), form).elapsed.total_seconds()
        return dataset.jobs.get(), took

    def upload(self, dataset: Dataset, name: str, content: bytes) -> None:
        form = {"kind": "crops" if name.endswith(".zip") else "pages"}
        path = reverse("datasets:upload", args=[dataset.pk])
        self.post(path, form, files={"uploads": (name, content)})

    def scan(self, name: str, content: bytes) -> None:
        self.post(reverse("scans:list"), {}, files={"uploads": (name, content)})

    def export(self, dataset: Dataset, name: str) -> None:
        origins = ["blind", "suggested", "imported"]
        form = {"name": name, "format": "jsonl", "origins": origins, "images": "on"}
        self.post(reverse("exports:new", args=[dataset.pk]), form)

    def train(self, dataset: Dataset, parent: int, minutes: float) -> None:
        form = {"datasets": dataset.pk, "minutes": minutes, "parent": parent, "seed": 0}
        self.post(reverse("training:new"), form)


def paper(seed: int, pages: int, lines: int = 6) -> bytes:
    """A TIFF of made-up words."""
    rng, words = random.Random(seed), list(drawn_words())
    texts = ("\n".join("  ".join(rng.sample(words, 5)) for _ in range(lines)) for _ in range(pages))
    first, *rest = (Image.open(io.BytesIO(picture(t, (800, 40 + 52 * lines)))) for t in texts)
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    return file.getvalue()


def zip_of_crops(seed: int, count: int) -> bytes:
    images = random.Random(seed).choices(list(drawn_words().values()), k=count)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, image in enumerate(images):
            archive.writestr(f"{seed}-{number}.png", image)  # Or it could pass for a repeat.
    return file.getvalue()

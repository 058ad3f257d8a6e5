"""DropTurk as `dropturk serve` runs it, on a confidential job that contractors answer.

The job has gold, the model's vote and consensus, and every check that such a job makes.
"""

import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from django.urls import reverse
from urllib3.exceptions import HTTPError

from benchmarks.load.contractors import Contractor, sign_in_and_sign_nda
from benchmarks.load.installation import PostgreSQL, analyse, installation
from benchmarks.load.jobs import dataset_of, work_through
from benchmarks.load.people import HAND, SECONDS_A_WORD, Annotator, Office, paper
from benchmarks.throughput import timing
from benchmarks.throughput.timing import ANNOTATORS, Figures, flat_out, milliseconds
from dropturk.accounts.models import Pool
from dropturk.accounts.privacy import Privacy
from dropturk.base.work import Status
from dropturk.jobs.models import Allowance, Job
from dropturk.quality.workers import WINDOW
from dropturk.registry.serving import live_model
from dropturk.training.models import Run
from tests.browser.server import Server
from tests.factories import make_dataset, make_pool

CROWD = 50
ROUNDS = 8
# The pace allowance: charged for every word, but too high for anyone to reach.
WORDS_A_MINUTE = 100_000


@dataclass
class Bench:
    server: Server
    office: Office
    job: Job
    annotators: list[Contractor]
    tasks_created_per_s: float

    def open_dashboard(self) -> None:
        self.office.http.get(reverse("jobs:detail", args=[self.job.pk])).raise_for_status()


@contextmanager
def bench(database_url: str, tasks: int, people: int = ANNOTATORS) -> Iterator[Bench]:
    with installation(
        DROPTURK_DATABASE_URL=database_url,
        DROPTURK_CONFIDENTIAL_WORDS_A_MINUTE=str(WORDS_A_MINUTE),
        DROPTURK_LOG_ERROR_TEXT="1",
    ) as server:
        office = Office(server.url)
        dataset = dataset_of(tasks, office.user, Privacy.CONFIDENTIAL)
        if database_url:
            analyse(database_url)
        browsers = dict(sign_in_and_sign_nda(server.url) for _ in range(people))
        pool = make_pool(*browsers, mfa=Pool.Mfa.CONFIDENTIAL)
        # Nobody here waits between words, so the clock check rightly finds them all too fast.
        # With pausing off, the job raises an alert about each and lets them go on.
        job, seconds = office.post_job(dataset, pool, pauses_workers=False)
        annotators = [Contractor(http, user, job) for user, http in browsers.items()]
        yield Bench(server, office, job, annotators, tasks / seconds)
        assert job.worker_records.exclude(clocked_to=None).exists(), "The clock was not checked."
        assert Allowance.objects.count() == people, "The pace was not checked."


def take_turn(annotator: Annotator, hand: int = HAND, words: int | None = None) -> int:
    """Send answers, after this many words or else when the workbench would."""
    if words:
        annotator.type(words)
    else:
        annotator.type_until_sending()
    answers = len(annotator.outbox)
    annotator.sync(hand)
    return answers


def traffic_of(people: Sequence[Contractor]) -> tuple[int, int]:
    """The requests that they have made so far, and the answers that they have handed in."""
    return sum(each.requests for each in people), sum(len(each.acknowledged) for each in people)


def speeds(at: Bench, seconds: float, *other_servers: int) -> Figures:
    figures, people = {"tasks_created_per_s": at.tasks_created_per_s}, at.annotators[:ANNOTATORS]
    for annotator in people:
        while len(annotator.acknowledged) < WINDOW:  # A newcomer's first minute is not the pace.
            take_turn(annotator)
    for name, habit in (("answers", ()), ("single", (1, 1))):
        requests, answers = traffic_of(people)
        turns = [partial(take_turn, annotator, *habit) for annotator in people]
        figures |= flat_out(name, turns, seconds, at.server.process.pid, *other_servers)
        all_requests, all_answers = traffic_of(people)
        figures[f"{name}_a_request"] = (all_answers - answers) / (all_requests - requests)
        for annotator in people:
            take_turn(annotator, hand=0, words=HAND)
    assert at.job.gold.filter(asked__gt=0).exists(), "No gold was asked."
    return figures | {"dashboard_ms": timing.median_milliseconds(at.open_dashboard)}


def on_postgresql(database: PostgreSQL, tasks: int, seconds: float) -> Figures:
    with bench(database.create_database("dropturk"), tasks) as at:
        return speeds(at, seconds, database.pid)


def on_sqlite(tasks: int, seconds: float) -> Figures:
    with bench("", tasks, CROWD) as at:
        return speeds(at, seconds) | crowded(at, 2 * seconds)


def crowded(at: Bench, seconds: float) -> Figures:
    """Fifty people at a typist's pace, while pages are being cut and a model trained.

    Each answer is a request of its own, as at the end of a job, which is the harshest case.
    """
    waits: list[float] = []
    failures: list[HTTPError] = []
    over = threading.Event()

    def work(annotator: Annotator) -> None:
        while not over.wait(annotator.rng.uniform(0.5, 1.5) * SECONDS_A_WORD):
            try:
                waits.append(milliseconds(partial(take_turn, annotator, words=1)))
            except HTTPError as failure:
                failures.append(failure)

    inbox = make_dataset(at.office.user)
    files = [paper(number, pages=10, lines=20) for number in range(int(seconds))]
    at.office.train(at.job.dataset, live_model().pk, minutes=1 + seconds / 60)
    for number, content in enumerate(files):
        at.office.upload(inbox, f"{number}.tiff", content)
    both_busy = 0
    with ThreadPoolExecutor(CROWD) as crowd:
        people = [crowd.submit(work, annotator) for annotator in at.annotators]
        try:
            for _ in range(int(seconds)):
                time.sleep(1)
                is_cutting = inbox.documents.filter(status=Status.RUNNING).exists()
                both_busy += is_cutting and Run.objects.filter(status=Status.RUNNING).exists()
        finally:
            over.set()
    for person in people:
        person.result()
    return {
        "crowd_requests": len(waits),
        "crowd_p50_ms": statistics.median(waits),
        "crowd_p95_ms": statistics.quantiles(waits, n=20)[-1],
        "crowd_seconds_with_import_and_training": both_busy,
        "crowd_failures": len(failures),
        "locked": at.server.output.count("database is locked"),
    }


def latencies(database: PostgreSQL, sizes: Sequence[int]) -> list[Figures]:
    """For one request at a time, when each job is new and when it is 90% done."""
    urls = [database.create_database(f"tasks_{tasks}") for tasks in sizes]
    with ExitStack() as stack:
        benches = [stack.enter_context(bench(*each)) for each in zip(urls, sizes, strict=True)]
        for url in urls:
            analyse(url)
        fresh = in_turns(benches, "fresh")
        for at, url in zip(benches, urls, strict=True):
            with at.server.database():
                work_through(at.job)
            analyse(url)
        return [new | late for new, late in zip(fresh, in_turns(benches, "late"), strict=True)]


def in_turns(benches: Sequence[Bench], stage: str) -> list[Figures]:
    """The servers take turns, so that whatever else slows the machine slows them alike."""
    waits: list[dict[str, list[float]]] = [defaultdict(list) for _ in benches]
    for turn in range(ROUNDS * ANNOTATORS):
        for at, ms in zip(benches, waits, strict=True):
            annotator = at.annotators[turn % ANNOTATORS]
            ms["lease"].append(milliseconds(partial(annotator.sync, HAND // 2)))
            annotator.type(HAND)
            ms["submit"].append(milliseconds(partial(annotator.sync, 0)))
            ms["dashboard"].append(milliseconds(at.open_dashboard))
    return [{f"{step}_{stage}_ms": statistics.median(ms[step]) for step in ms} for ms in waits]

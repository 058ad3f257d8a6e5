"""Whether anything is lost when processes and services fail under load.

Eight simulated annotators work on two jobs over HTTP while documents are imported, scans read,
exports built and two models trained. Scripts withdraw documents, upload zips of scans, have an
outside model pre-read words and listen to a webhook. They also start jobs that draw test samples,
and change the model that reads the waiting words. Digests go to a mail server.

Faults come in an order fixed by the seed. Afterwards nobody helps: the only liberty taken is to put
the clock forward for leases whose holder never got them.
"""

import json
import os
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

import click
import httpx
import pytest
from django.db import connection
from django.db.models import F
from tqdm import tqdm

from benchmarks.faults import checks, injuries
from benchmarks.faults.integrations import Integrations, integrations
from benchmarks.faults.mail import Digests, mail_server
from benchmarks.faults.traffic import Traffic
from dropturk.base.work import UNFINISHED
from dropturk.jobs.dispatch import LEASE_TIME
from dropturk.jobs.models import Answer, AnswerSlot
from tests.browser.server import Server
from tests.ops import services

SETUPS = {"embedded": injuries.embedded, "services": injuries.with_services}
WORDS_A_FAULT = 20
DIGESTS_A_FAULT = 2
FAULTS_A_ROUND = 4
RECOVERY_SECONDS = 400


def run(setup: str, count: int, seed: int, trains: bool, logs: Path | None) -> dict[str, Counter]:
    rng = random.Random(seed)
    with (
        mail_server() as digests,
        SETUPS[setup](rng, DROPTURK_EMAIL_URL=digests.url) as (server, faults),
    ):
        plan = list(islice(cycle(faults), count))
        rng.shuffle(plan)
        traffic = Traffic(server.url, WORDS_A_FAULT * count)
        with (
            integrations(traffic, len(plan[::FAULTS_A_ROUND])) as scripts,
            ThreadPoolExecutor(20) as crowd,
            ThreadPoolExecutor(1) as office,
        ):
            try:
                digests.await_some(traffic.jobs[0], DIGESTS_A_FAULT * count)
                people = [crowd.submit(traffic.label, each) for each in traffic.annotators]
                people.append(crowd.submit(traffic.watch_exports))
                runs = [traffic.train, scripts.learn_fields] if trains else []
                errands = [office.submit(each) for each in runs]
                for number, fault in enumerate(tqdm(plan, desc=setup, disable=None)):
                    round_, step = divmod(number, FAULTS_A_ROUND)
                    if step == 0:
                        errands.append(office.submit(traffic.hand_in_work, round_))
                        errands += [office.submit(each) for each in scripts.errands(round_)]
                    time.sleep(rng.uniform(0.2, 0.8))
                    faults[fault]()
                    services.wait_until(lambda: is_up(traffic))
                under_fire = sum(len(each.acknowledged) for each in traffic.annotators)
                traffic.calm.set()
                for errand in errands:
                    errand.result(RECOVERY_SECONDS)
                await_recovery(traffic, scripts, digests)
            finally:
                traffic.over.set()
                keep_log(server, logs, setup)
        for person in people:
            person.result()
        load = {
            "faults": count,
            "answers_acknowledged_during_faults": under_fire,
            "answers": Answer.objects.count(),
            "requests_retried": traffic.retries,
            "background_jobs_done": checks.work_in("done"),
            "digests": len(digests.awaited),
            "digests_sent_again_under_one_id": digests.sent_again(),
        }
        found = checks.findings(server, traffic) | scripts.findings() | digests.findings()
        for failure in checks.failures():
            click.echo(failure, err=True)
    return {"faults": Counter(plan), "load": Counter(load), "found": Counter(found)}


def is_up(traffic: Traffic) -> bool:
    with suppress(httpx.TransportError):
        return traffic.office.http.get("/healthz").is_success
    return False


def await_recovery(traffic: Traffic, scripts: Integrations, digests: Digests) -> None:
    connection.close()  # PostgreSQL may have restarted under it.
    held = AnswerSlot.objects.filter(is_wanted=True, holder__isnull=False)
    held.update(free_at=F("free_at") - LEASE_TIME)
    deadline = time.monotonic() + RECOVERY_SECONDS
    left = (
        partial(checks.open_tasks, traffic),
        partial(checks.work_in, *UNFINISHED),
        scripts.unerased_documents,
        scripts.unheard_events,
        digests.unsent,
    )
    while any(count() for count in left) and time.monotonic() < deadline:
        time.sleep(0.5)


def keep_log(server: Server, folder: Path | None, setup: str) -> None:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(server.log, folder / f"{setup}.log")


def possible_setups() -> list[str]:
    try:
        services.program("postgres"), services.program("redis-server")
    except pytest.skip.Exception as lack:
        click.echo(f"Only the embedded set-up is run: {lack}.", err=True)
        return ["embedded"]
    return list(SETUPS)


@click.command(help=__doc__)
@click.option("--faults", "count", type=click.IntRange(1), default=100, help="For each set-up.")
@click.option(
    "--setup", "setups", type=click.Choice(SETUPS), multiple=True, help="By default, both."
)
@click.option("--seed", default=0)
@click.option("--train/--no-train", default=bool(find_spec("torch")), help="Needs PyTorch.")
@click.option("--logs", type=click.Path(path_type=Path), help="A folder for the servers' logs.")
def main(count: int, setups: tuple[str, ...], seed: int, train: bool, logs: Path | None) -> None:
    os.environ["no_proxy"] = "127.0.0.1"  # The server calls the stand-ins directly.
    runs = {name: run(name, count, seed, train, logs) for name in setups or possible_setups()}
    totals: dict[str, Counter] = {part: Counter() for part in ("faults", "load", "found")}
    click.echo(f"{'':<38}" + "".join(f"{name:>10}" for name in runs))
    for part, total in totals.items():
        for each in runs.values():
            total.update(each[part])
        for row in total:
            cells = "".join(f"{each[part][row]:>10,}" for each in runs.values())
            click.echo(f"{row.replace('_', ' '):<38}{cells}")
        click.echo()
    click.echo(json.dumps({"setups": list(runs), **totals["load"], **totals["found"]}))
    sys.exit(any(totals["found"].values()))


if __name__ == "__main__":
    main()

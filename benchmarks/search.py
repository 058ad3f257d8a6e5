"""Time of the search page over one person's scans.

    python -m benchmarks.search DATA [--pages 100000]

DATA is a folder of labelled pages whose words are drawn into new pages.
Set DROPTURK_DATABASE_URL to an empty PostgreSQL database to measure that.
"""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path
from random import Random

import click
import msgspec
from tqdm import trange

from dropturk.config.startup import start_django
from ocr_bridge import formats
from ocr_bridge.page import Word, quad_of

WORDS_A_PAGE, PAGES_A_SCAN, QUERIES = 150, 500, 100


def fill(vocabulary: list[str], pages: int, rng: Random) -> None:
    from django.db import connection

    from dropturk.accounts.models import Role, User
    from dropturk.base.work import Status
    from dropturk.scans.models import Scan, ScanPage
    from dropturk.scans.search import index_terms

    owner = User.objects.create(email="owner@example.com", roles=[Role.SCAN_USER])
    for _ in trange(pages // PAGES_A_SCAN, desc="Filling", disable=None):
        scan = Scan.objects.create(owner=owner, name="scan.pdf", status=Status.DONE, due_at=None)
        rows = []
        for number in range(1, PAGES_A_SCAN + 1):
            # Every real page has a number or two that no other has.
            texts = [*rng.choices(vocabulary, k=WORDS_A_PAGE), str(rng.randrange(10**8))]
            words = [Word(text, quad_of(0, 0, 40, 12)) for text in texts]
            stored = {"words": msgspec.to_builtins(words), "terms": index_terms(owner.pk, words)}
            rows.append(ScanPage(scan=scan, number=number, width=800, height=1000, **stored))
        ScanPage.objects.bulk_create(rows)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def measure(vocabulary: list[str], rng: Random) -> dict[str, list[float]]:
    from django.test import Client

    from dropturk.accounts.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(email="owner@example.com"))
    distinct = sorted(set(vocabulary))
    kinds = {
        "common word": lambda: rng.choice(vocabulary),
        "rare word": lambda: rng.choice(distinct),
        "three letters": lambda: rng.choice(vocabulary)[:3],
        "two words": lambda: " ".join(rng.choices(vocabulary, k=2)),
        "a number": lambda: str(rng.randrange(10**8)),
    }
    times: dict[str, list[float]] = {kind: [] for kind in kinds}
    for kind, query in kinds.items():
        for _ in range(QUERIES):
            started = time.perf_counter()
            assert client.get("/search/", {"q": query()}).status_code == 200
            times[kind].append(1000 * (time.perf_counter() - started))
    return times


def p95(times: list[float]) -> float:
    return round(statistics.quantiles(times, n=20)[-1], 1)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--pages", default=100_000)
def main(data: Path, pages: int) -> None:
    labelled = formats.load(data).pages
    vocabulary = [text for page in labelled for word in page.words for text in word.text.split()]
    rng = Random(0)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"DROPTURK_HOME": home, "DJANGO_SETTINGS_MODULE": "dropturk.config.settings"}
        start_django()
        fill(vocabulary, pages, rng)
        times = measure(vocabulary, rng)
    print(f"{'Query':<16}{'p50 ms':>8}{'p95 ms':>8}")
    for kind, each in times.items():
        print(f"{kind:<16}{statistics.median(each):>8.1f}{p95(each):>8.1f}")
    every = [one for each in times.values() for one in each]
    print(json.dumps({"pages": pages, "search_p95_ms": p95(every)}))


if __name__ == "__main__":
    main()

"""Time of the search page over one person's scans.

    python -m benchmarks.search DATA [--pages 100000] [--database-url URL]

DATA is a folder of labelled pages whose words are drawn into new pages.
URL is that of an empty PostgreSQL database.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path
from random import Random

import click

from benchmarks.growth.home import start_in
from ocr_bridge import formats

QUERIES = 100


def fill(vocabulary: list[str], pages: int, rng: Random) -> None:
    from benchmarks.growth import filling
    from dropturk.accounts.models import Role, User

    owner = User.objects.create(email="owner@example.com", roles=[Role.SCAN_USER])
    filling.add_scanned_pages(owner, pages, vocabulary, rng)
    filling.analyse()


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
@click.option("--database-url", help="By default, SQLite.")
def main(data: Path, pages: int, database_url: str | None) -> None:
    labelled = formats.load(data).pages
    vocabulary = [text for page in labelled for word in page.words for text in word.text.split()]
    rng = Random(0)
    with tempfile.TemporaryDirectory() as home:
        start_in(home, database_url)
        fill(vocabulary, pages, rng)
        times = measure(vocabulary, rng)
    print(f"{'Query':<16}{'p50 ms':>8}{'p95 ms':>8}")
    for kind, each in times.items():
        print(f"{kind:<16}{statistics.median(each):>8.1f}{p95(each):>8.1f}")
    every = [one for each in times.values() for one in each]
    print(json.dumps({"pages": pages, "search_p95_ms": p95(every)}))


if __name__ == "__main__":
    main()

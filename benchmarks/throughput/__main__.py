"""Answers a second through HTTP, beside Label Studio on the same cores and the same PostgreSQL."""

import json
import os
from pathlib import Path

import click
import pytest

from benchmarks.load.installation import postgresql
from benchmarks.load.label_studio import venv_option
from benchmarks.throughput import label_studio, ours
from benchmarks.throughput.timing import Figures

PARTS = ("postgresql", "peer", "sqlite", "growth")
# Each row's figure, and the figure of Label Studio's that it is set against.
ROWS = [
    ("Answers a second, as the workbench sends", "answers_per_s", "answers_per_s"),
    ("  answers in a batch", "answers_a_turn", ""),
    ("  answers a request, with access checks", "answers_a_request", ""),
    ("Answers a second, one a request", "single_per_s", "answers_per_s"),
    ("As sent, if the peer asks three a task", "answers_per_s", "overlap_per_s"),
    ("  one a request", "single_per_s", "overlap_per_s"),
    ("Server CPU ms an answer, as sent", "answers_cpu_ms", "answers_cpu_ms"),
    ("  one a request", "single_cpu_ms", "answers_cpu_ms"),
    ("Creating a job, tasks a second", "tasks_created_per_s", "tasks_created_per_s"),
    ("Job dashboard, ms", "dashboard_ms", "dashboard_ms"),
]


def show(title: str, *cells: float | str | None) -> None:
    texts = (f"{cell:,.1f}" if isinstance(cell, float | int) else cell or "" for cell in cells)
    click.echo(f"{title:<42}" + "".join(f"{text:>14}" for text in texts))


def show_speeds(tasks: int, postgres: Figures, sqlite: Figures, peer: Figures) -> None:
    show(f"{tasks:,} tasks, 8 annotators", "SQLite", "PostgreSQL", "Label Studio", "times better")
    for title, key, peers_key in ROWS:
        ratio = postgres[key] / peer[peers_key] if postgres and peers_key in peer else None
        if ratio and key.endswith("_ms"):
            ratio = 1 / ratio
        show(title, sqlite.get(key), postgres.get(key), peer.get(peers_key), ratio)
    if crowded := [key for key in sqlite if key.startswith(("crowd", "locked"))]:
        click.echo(f"\nSQLite, {ours.CROWD} annotators during an import and a training run")
        for key in crowded:
            show(key.removeprefix("crowd_").replace("_", " "), sqlite[key])


@click.command(help=__doc__)
@venv_option
@click.option("--tasks", default=100_000, show_default=True)
@click.option("--seconds", default=10.0, show_default=True, help="For each rate.")
@click.option(
    "--part",
    "parts",
    type=click.Choice([*PARTS, "all"]),
    multiple=True,
    default=PARTS[:3],
    help="By default all but growth, which takes longest.",
)
@click.option(
    "--sizes", type=(int, int), default=(10_000, 1_000_000), show_default=True, help="For growth."
)
def main(
    venv: Path | None, tasks: int, seconds: float, parts: tuple[str, ...], sizes: tuple[int, int]
) -> None:
    parts = PARTS if "all" in parts else parts
    load = os.getloadavg()[0]
    postgres: Figures = {}
    peer: Figures = {}
    grown: list[Figures] = []
    if set(parts) != {"sqlite"}:
        with postgresql() as database:
            if "postgresql" in parts:
                postgres = ours.on_postgresql(database, tasks, seconds)
            if "peer" in parts:
                peer = label_studio.measure(venv, database, tasks, seconds)
            if "growth" in parts:
                grown = ours.latencies(database, sizes)
    sqlite = ours.on_sqlite(tasks, seconds) if "sqlite" in parts else {}

    click.echo(f"{os.cpu_count()} cores, with a load of {load:.1f} at the start.\n")
    if postgres or sqlite or peer:
        show_speeds(tasks, postgres, sqlite, peer)
    result = {"tasks": tasks, "load": load, **postgres}
    result |= {f"peer_{key}": figure for key, figure in peer.items()}
    result |= {f"sqlite_{key}": figure for key, figure in sqlite.items()}
    if grown:
        small, large = grown
        show("\nNew (fresh) and 90% done (late)".ljust(43), *(f"{n:,}" for n in sizes), "ratio")
        for key in small:
            show(key.replace("_", " "), small[key], large[key], f"{large[key] / small[key]:.2f}")
            result[key.replace("_ms", "_growth")] = large[key] / small[key]
    click.echo(json.dumps({key: round(figure, 2) for key, figure in result.items()}))


if __name__ == "__main__":
    try:
        main()
    except pytest.skip.Exception as lack:
        raise SystemExit(f"This needs PostgreSQL, and {lack}.") from None

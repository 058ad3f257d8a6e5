"""The comparison of workers: its columns, its order, its chart and its download."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.http import StreamingHttpResponse

from dropturk.accounts.models import User
from dropturk.datasets.models import Flag
from dropturk.jobs.models import HourlyWork
from dropturk.jobs.reports.records import WorkerSummary
from dropturk.web.downloads import csv_download

MOST_POINTS = 300
DEFAULT_ORDER = "-answers"
# Gives a download its header even when it has no rows.
NOBODY = WorkerSummary(User(), HourlyWork(), [])


class Column(NamedTuple):
    label: str
    value: Callable[[WorkerSummary], Any]


COLUMNS = {
    "name": Column("Worker", lambda record: str(record.worker).casefold()),
    "answers": Column("Answers", lambda record: record.counts.answers),
    "pace": Column("Time per answer", lambda record: record.pace),
    "accuracy": Column("Accuracy", lambda record: record.counts.accuracy),
    "agreement": Column("Agreement", lambda record: record.counts.agreement),
    "flags": Column("Flagged", lambda record: record.flag_rate),
    "hours": Column("Hours", lambda record: record.hours),
    "pay": Column("Cost", lambda record: record.counts.pay),
}
ORDERS = [sign + name for name in COLUMNS for sign in ("", "-")]


def in_order(records: Sequence[WorkerSummary], order: str) -> list[WorkerSummary]:
    """Those with no figure come last, whichever way it runs."""
    value = COLUMNS[order.removeprefix("-")].value
    known = [record for record in records if value(record) is not None]
    unknown = [record for record in records if value(record) is None]
    return sorted(known, key=value, reverse=order.startswith("-")) + unknown


def headings(order: str) -> list[dict[str, str]]:
    """Each heading, how it is sorted now, and the order that a click on it asks for."""
    found = []
    for name, column in COLUMNS.items():
        first, second = (name, f"-{name}") if name == "name" else (f"-{name}", name)
        now = {name: "ascending", f"-{name}": "descending"}.get(order, "")
        found.append(
            {"label": column.label, "now": now, "next": second if order == first else first}
        )
    return found


def speed_against_accuracy(records: Sequence[WorkerSummary]) -> dict[str, Any]:
    measured = [r for r in records if r.answers_an_hour and r.counts.accuracy is not None]
    busiest = in_order(measured, "-answers")[:MOST_POINTS]
    series = []
    for label, tone, is_paused in (("Working", "series-1", False), ("Paused", "bad", True)):
        group = [record for record in busiest if record.is_paused == is_paused]
        if points := [
            (round(r.answers_an_hour or 0), r.counts.accuracy, str(r.worker)) for r in group
        ]:
            series.append({"label": label, "tone": tone, "points": points})
    return {
        "type": "scatter",
        "series": series,
        "x": {"label": "Answers per hour", "min": 0},
        "y": {"format": "percent", "max": 1},
    }


def figures(record: WorkerSummary) -> dict[str, object]:
    counts = record.counts
    low, high = counts.interval if counts.judged else (None, None)
    return {
        "answers": counts.answers,
        "hours": record.hours,
        "pay": round(counts.pay, 2),
        "seconds_an_answer": record.pace,
        "accuracy": counts.accuracy,
        "accuracy_low": low,
        "accuracy_high": high,
        "agreement": counts.agreement,
        "gold_right": counts.gold_right,
        "gold_asked": counts.gold_asked,
        "drift": record.drift,
        **{flag: counts.flags.get(flag, 0) for flag in Flag.values},
        "paused": record.is_paused,
    }


def records_csv(name: str, records: Sequence[WorkerSummary]) -> StreamingHttpResponse:
    header = ["worker", "email", "simulated", *figures(NOBODY)]
    rows = (
        [str(r.worker), r.worker.email, r.worker.is_simulated, *figures(r).values()]
        for r in records
    )
    return csv_download(f"{name}.csv", header, rows)

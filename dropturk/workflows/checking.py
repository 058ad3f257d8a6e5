"""Comparing all that is derived with a recomputation from the facts, and mending what differs."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.datasets import summaries
from dropturk.datasets.models import Dataset
from dropturk.jobs import outcomes
from dropturk.jobs.outcomes import Difference
from dropturk.marketplaces import checking as batches
from dropturk.scans import returning
from dropturk.workflows import audited

STALE = "its word counts or searched texts are out of date"


def differences(dataset: Dataset) -> list[Difference]:
    """Safe while the site is running: it reads the database as it was at one instant."""
    with _snapshot():
        return [
            *outcomes.differences(dataset),
            *batches.differences(dataset),
            *returning.differences(dataset),
            *(Difference("document", pk, STALE) for pk in summaries.stale(dataset)),
        ]


def repair(actor: User, dataset: Dataset) -> None:
    outcomes.repair(dataset)
    batches.repair(dataset)
    returning.repair(dataset)
    summaries.forget(summaries.stale(dataset))
    record(actor, audited.REPAIRED, dataset)


@contextmanager
def _snapshot() -> Iterator[None]:
    """A read-only transaction. On SQLite, Django's own would hold up every writer."""
    if connection.in_atomic_block:
        yield
        return
    isolation = "ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")

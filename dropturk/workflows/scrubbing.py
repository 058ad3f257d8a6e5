"""Clearing erased bytes out of SQLite's files.

`secure_delete` zeroes a row where it lay. That leaves the write-ahead log and the full-text index.
PostgreSQL has no way to be asked for this.
"""

from django.db import connection

from dropturk.workflows.models import Scrub

# Each step holds the write lock, and writes about this many of the index's pages.
MERGE_STEP = 500
# Writers queue behind a checkpoint for as long as it waits for readers.
CHECKPOINT_PATIENCE_MS = 500


def order_scrub(*, of_index: bool = False) -> None:
    """It is left for the sweep to send, so that one serves all the erasures since the last."""
    if connection.vendor == "sqlite":
        Scrub.objects.get_or_create(of_index=of_index, claim=None)


def scrub(order: Scrub) -> None:
    if connection.vendor == "sqlite":  # The order may have come here in a backup.
        if order.of_index:
            merge_index()
        if not empty_log():
            order_scrub()
    order.delete()


def merge_index() -> None:
    """FTS5 notes a deletion beside the words, and drops both when it merges their segments."""
    step = -MERGE_STEP  # A negative step starts a merge of all segments; a positive one goes on.
    with connection.cursor() as cursor:
        while True:
            before = connection.connection.total_changes
            cursor.execute(
                "INSERT INTO scans_index(scans_index, rank) VALUES ('merge', %s)", [step]
            )
            if connection.connection.total_changes - before < 2:
                return
            step = MERGE_STEP


def empty_log() -> bool:
    """Says whether it could. A long reader, such as a backup, still needs the log."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {CHECKPOINT_PATIENCE_MS}")
        try:
            is_blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not is_blocked

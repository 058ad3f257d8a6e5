from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.commands import migrate
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from dropturk.config import schema

PARTIAL_RUNS = ("app_label", "plan", "check_unapplied", "fake", "prune")


class Command(migrate.Command):
    """Django's own command, but quick on an empty SQLite database, and no id is given out twice."""

    def handle(self, *args: Any, **options: Any) -> None:
        connection = connections[options["database"]]
        if schema.can_create(connection) and not any(options[name] for name in PARTIAL_RUNS):
            schema.create(connection)
            if options["verbosity"]:
                self.stdout.write("Created every table.")
            return
        with keeping_id_counters(connection):
            super().handle(*args, **options)


@contextmanager
def keeping_id_counters(connection: BaseDatabaseWrapper) -> Iterator[None]:
    """On SQLite a migration that remakes a table winds its counter back to the newest row left.

    The audit log names deleted rows by their ids, so those must not be given to new rows.
    """
    counters = []
    if connection.vendor == "sqlite" and connection.introspection.table_names():
        with connection.cursor() as cursor:
            counters = cursor.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            for counter in counters:
                cursor.execute(
                    "UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", counter
                )

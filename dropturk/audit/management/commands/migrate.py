from typing import Any

from django.core.management.commands import migrate
from django.db import connections


class Command(migrate.Command):
    """Django's own command, but no id is given out twice: the log names deleted rows by theirs.

    On SQLite a migration that remakes a table winds its counter back to the newest row left.
    """

    def handle(self, *args: Any, **options: Any) -> None:
        connection = connections[options["database"]]
        counters = []
        if connection.vendor == "sqlite" and connection.introspection.table_names():
            with connection.cursor() as cursor:
                counters = cursor.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
        try:
            super().handle(*args, **options)
        finally:
            with connection.cursor() as cursor:
                for counter in counters:
                    cursor.execute(
                        "UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", counter
                    )

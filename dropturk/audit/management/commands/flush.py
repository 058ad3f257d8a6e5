from typing import Any

from django.core.management.commands import flush
from django.db import connections, transaction

from dropturk.audit import guard


class Command(flush.Command):
    """Django's own command, which tests use to empty the whole database, log included."""

    def handle(self, **options: Any) -> None:
        connection = connections[options["database"]]
        with transaction.atomic(connection.alias):
            guard.remove(connection)
            super().handle(**options)
            guard.install(connection)

"""Copying every row between two databases of one schema, whichever engines they run on."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connections, transaction
from django.db.backends.sqlite3 import base as sqlite
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, FileField, Model

from dropturk.base.batches import batched
from dropturk.base.errors import Refused
from dropturk.base.rows import stored

LIVE, SNAPSHOT = "default", "snapshot"
DATABASE_FILE = "dropturk.sqlite3"
BATCH = 500


def models() -> list[type[Model]]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]


@contextmanager
def snapshot_in(home: Path) -> Iterator[None]:
    """Open that home's database under the alias `SNAPSHOT`."""
    options = {"init_command": "PRAGMA secure_delete=ON"}
    database = settings.SQLITE | {"NAME": home / DATABASE_FILE, "OPTIONS": options}
    complete = connections.configure_settings({LIVE: database})[LIVE]
    connections[SNAPSHOT] = sqlite.DatabaseWrapper(complete, SNAPSHOT)
    try:
        yield
    finally:
        connections[SNAPSHOT].close()
        del connections[SNAPSHOT]


def migrate_snapshot(home: Path) -> None:
    """In a process for which it is the only database, so no migration can touch the live one."""
    loader = MigrationLoader(connections[SNAPSHOT])
    ours = {app.label for app in apps.get_app_configs()}
    if any(
        key[0] in ours and key not in loader.disk_migrations for key in loader.applied_migrations
    ):
        raise Refused("This backup is from a newer DropTurk. Upgrade before you restore it.")
    if set(loader.disk_migrations) - set(loader.applied_migrations):
        connections[SNAPSHOT].close()
        env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "dropturk.config.settings",
            "DROPTURK_HOME": str(home),
            "DROPTURK_DATABASE_URL": "",
        }
        command = [sys.executable, "-P", "-m", "django", "migrate", "--skip-checks", "-v0"]
        subprocess.run(command, env=env, check=True)


def take_snapshot(home: Path) -> None:
    """Copy the live database as it is at one instant, without holding up its writers."""
    live = connections[LIVE]
    connections[SNAPSHOT].close()
    (home / DATABASE_FILE).unlink(missing_ok=True)
    if live.vendor == "sqlite":
        live.cursor().execute("VACUUM INTO %s", [str(home / DATABASE_FILE)])
        return
    migrate_snapshot(home)
    with transaction.atomic(LIVE), transaction.atomic(SNAPSHOT):
        live.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        replace_rows(LIVE, SNAPSHOT)
    connections[SNAPSHOT].cursor().execute("PRAGMA journal_mode=DELETE")  # Leaves one whole file.


def replace_rows(source: str, target: str) -> None:
    """Call it in a transaction on `target`: foreign keys are checked when that commits."""
    quietly = {"interactive": False, "verbosity": 0, "inhibit_post_migrate": True}
    call_command("flush", database=target, reset_sequences=False, **quietly)
    for model in models():
        copy_table(model, source, target)
        if isinstance(model._meta.pk, AutoField):
            # The audit log names deleted rows by id, so an id must never be given out again.
            set_last_id(model, target, max(last_id(model, source), last_id(model, target)))


def copy_table(model: type[Model], source: str, target: str) -> None:
    connection = connections[target]
    quote = connection.ops.quote_name
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    columns = [quote(str(field.column)) for field in fields]
    table = quote(model._meta.db_table)
    rows: Iterable[Sequence[Any]]
    if connections[source].vendor == connection.vendor == "sqlite":
        # The values can go as they are stored. The plus hides a column's type from the driver,
        # which would otherwise parse each date only to write it out again.
        as_stored = ", ".join(f"+{column}" for column in columns)
        rows = connections[source].cursor().execute(f"SELECT {as_stored} FROM {table}")
    else:
        read = model._base_manager.using(source).order_by()
        rows = (
            [stored(field, value, connection) for field, value in zip(fields, row, strict=True)]
            for row in read.values_list(*(field.attname for field in fields)).iterator(BATCH)
        )
    into = f"{table} ({', '.join(columns)})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            places = ", ".join(["%s"] * len(columns))
            for batch in batched(rows, BATCH):
                cursor.executemany(f"INSERT INTO {into} VALUES ({places})", batch)


def last_ids(alias: str) -> dict[str, int]:
    """The last id that each table has given out, by the name that the audit log has for it."""
    numbered = (model for model in models() if isinstance(model._meta.pk, AutoField))
    return {str(model._meta.model_name): last_id(model, alias) for model in numbered}


def last_id(model: type[Model], alias: str) -> int:
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute(
                "SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table]
            )
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                [model._meta.db_table, model._meta.pk.column],
            )
        return cursor.fetchone()[0] or 0


def set_last_id(model: type[Model], alias: str, last: int) -> None:
    table = model._meta.db_table
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        elif last:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                [table, model._meta.pk.column, last],
            )


def file_names(alias: str) -> set[str]:
    """The stored files that this database refers to."""
    return {
        name
        for model in models()
        for field in model._meta.local_concrete_fields
        if isinstance(field, FileField)
        for name in model._base_manager.using(alias).values_list(field.name, flat=True).iterator()
        if name
    }

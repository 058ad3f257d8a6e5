"""Copying every row between two databases of one schema, whichever engines they run on."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connections, transaction
from django.db.backends.sqlite3 import base as sqlite
from django.db.migrations.loader import MigrationLoader
from django.db.models import (
    AutoField,
    BooleanField,
    CharField,
    Field,
    FileField,
    FloatField,
    ForeignKey,
    IntegerField,
    Model,
    TextField,
)

from dropturk.base.batches import batched
from dropturk.base.errors import Refused
from dropturk.base.rows import stored

LIVE, SNAPSHOT = "default", "snapshot"
DATABASE_FILE = "dropturk.sqlite3"
BATCH = 500
# SQLite's usual 2 MB would have it write the same pages of an index out again and again.
RELOADING_CACHE_KB = 256 * 1024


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
    with transaction.atomic(LIVE), reloading(SNAPSHOT):
        live.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        _replace_rows(LIVE, SNAPSHOT, copy_table)
    connections[SNAPSHOT].cursor().execute("PRAGMA journal_mode=DELETE")  # Leaves one whole file.


@contextmanager
def reloading(alias: str) -> Iterator[None]:
    """A transaction in which to replace all of this database's rows."""
    database = connections[alias]
    if database.vendor != "sqlite":
        with transaction.atomic(alias):
            yield
        return
    # One pass over the foreign keys at the end is far quicker than a check of each row.
    database.disable_constraint_checking()
    database.cursor().execute(f"PRAGMA cache_size = -{RELOADING_CACHE_KB}")
    try:
        with transaction.atomic(alias):
            yield
            database.check_constraints()
    finally:
        database.close()  # The next connection has the usual settings, and nothing attached.


def restore_rows() -> None:
    """Replace the live database's rows with the snapshot's, which must not change any more."""
    live = connections[LIVE]
    if live.vendor == "sqlite":
        path = connections[SNAPSHOT].settings_dict["NAME"]
        live.cursor().execute(f"ATTACH %s AS {SNAPSHOT}", [str(path)])
    _replace_rows(SNAPSHOT, LIVE, _copy_attached if live.vendor == "sqlite" else copy_table)


def _replace_rows(source: str, target: str, copy: Callable[[type[Model], str, str], None]) -> None:
    """Call it while `reloading` the target: foreign keys are checked when that ends."""
    quietly = {"interactive": False, "verbosity": 0, "inhibit_post_migrate": True}
    call_command("flush", database=target, reset_sequences=False, **quietly)
    for model in models():
        copy(model, source, target)
        if isinstance(model._meta.pk, AutoField):
            # The audit log names deleted rows by id, so an id must never be given out again.
            set_last_id(model, target, max(last_id(model, source), last_id(model, target)))


def _copy_attached(model: type[Model], source: str, target: str) -> None:
    """From one SQLite file to another, with no row passing through Python."""
    table, columns = f'"{model._meta.db_table}"', _column_list(model)
    copy = f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM {source}.{table}"
    connections[target].cursor().execute(copy)


def copy_table(model: type[Model], source: str, target: str) -> None:
    connection, fields = connections[target], _stored_fields(model)
    read = model._base_manager.using(source).order_by()
    rows = _as_stored(
        read.values_list(*(f.attname for f in fields)).iterator(BATCH), fields, target
    )
    into = f'"{model._meta.db_table}" ({_column_list(model)})'
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            places = ", ".join(["%s"] * len(fields))
            for batch in batched(rows, BATCH):
                cursor.executemany(f"INSERT INTO {into} VALUES ({places})", batch)


def _stored_fields(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def _column_list(model: type[Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in _stored_fields(model))


def _as_stored(rows: Iterable[Sequence[Any]], fields: list[Field], alias: str) -> Iterator[list]:
    connection = connections[alias]
    converted = [(at, field) for at, field in enumerate(fields) if not _is_plain(field)]
    for row in map(list, rows):
        for at, field in converted:
            row[at] = stored(field, row[at], connection)
        yield row


def _is_plain(field: Field) -> bool:
    """Whether both databases' drivers take its values as they are."""
    held = field.target_field if isinstance(field, ForeignKey) else field
    return isinstance(held, IntegerField | FloatField | BooleanField | CharField | TextField)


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

import fcntl
import gc
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from dropturk.base.errors import Refused

MIGRATION_LOCK = 0x64726F70  # Any number, so long as every host uses the same.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def start_django() -> None:
    """Set Django up and migrate. A command calls this before it imports any model."""
    with loading_code():
        django.setup()
    migrate()


@contextmanager
def loading_code() -> Iterator[None]:
    """Imports make many objects and little garbage, so collecting among them is wasted time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For a walk through many rows. A batch of them is then freed before a collection visits it."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def migrate() -> None:
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def site_url() -> str:
    """Where the site is, for a command that prints a link."""
    last_served = settings.HOME / "address"
    if settings.SITE_URL or not last_served.exists():
        return settings.SITE_URL or "http://127.0.0.1:8000"
    return last_served.read_text()


@contextmanager
def migration_lock() -> Iterator[None]:
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            connection.ensure_connection()
        except OperationalError as error:
            reason = str(error).partition("\n")[0]
            raise Refused(f"The database cannot be reached: {reason}") from error
        if connection.vendor != "postgresql":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            yield
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])

"""Running SQL that comes up again and again, so that the database plans it only now and then.

PostgreSQL plans these statements without seeing their values, so write each so that one plan suits
every job and person.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

# A plan suits the size its tables had when it was made, and a new job can multiply that.
PLAN_SECONDS = 5
MOST_STATEMENTS = 500

_plans_expire: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


def fetch(database: BaseDatabaseWrapper, sql: str, values: Sequence[Any]) -> list[Any]:
    with _cursor(database) as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def execute_each(database: BaseDatabaseWrapper, sql: str, rows: Sequence[Sequence[Any]]) -> None:
    with _cursor(database) as cursor:
        if len(rows) == 1:  # Setting up a pipeline would cost more than the statement.
            cursor.execute(sql, rows[0])
        else:
            cursor.executemany(sql, rows)


@contextmanager
def pipelined() -> Iterator[None]:
    """Inside a transaction, send several `execute_each` writes without waiting for each reply.

    Keep the ORM's own writes out of the block: they would not learn how many rows they changed.
    """
    if connection.vendor != "postgresql":
        yield
        return
    with connection.wrap_database_errors, connection.connection.pipeline():
        yield


def _cursor(database: BaseDatabaseWrapper) -> CursorWrapper:
    """Django's own binds values in the client, so PostgreSQL never sees a statement twice.

    Its `server_side_binding` would apply to every query, and limit each to 65,535 values.
    """
    cursor = database.cursor()
    if database.vendor == "postgresql":
        link, now = database.connection, time.monotonic()
        with database.wrap_database_errors:
            if now > _plans_expire.get(link, 0):
                link.execute("DISCARD PLANS")
                link.execute("SET plan_cache_mode = force_generic_plan")
                link.prepared_max, _plans_expire[link] = MOST_STATEMENTS, now + PLAN_SECONDS
            cursor.cursor = psycopg.Cursor(link)
    return cursor

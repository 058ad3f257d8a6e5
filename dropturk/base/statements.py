"""Running SQL that comes up again and again, so that the database plans it only now and then.

PostgreSQL plans these statements without seeing their values, so write each so that one plan suits
every job and person.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

# A plan suits the size its tables had when it was made, and a new job can multiply that.
PLAN_SECONDS = 5
MOST_STATEMENTS = 500
NATIVE_TIME_LOADER: Any = psycopg.adapters.get_loader(
    psycopg.adapters.types["timestamptz"].oid, psycopg.pq.Format.TEXT
)


class Statements:
    """What one PostgreSQL connection keeps for a few seconds: a plan and a cursor for each SQL.

    Django's own cursor binds values in the client, so PostgreSQL never sees a statement twice.
    Its `server_side_binding` would apply to every query, and limit each to 65,535 values.
    """

    def __init__(self, link: psycopg.Connection) -> None:
        link.execute("DISCARD PLANS")
        link.execute("SET plan_cache_mode = force_generic_plan")
        link.prepared_max = MOST_STATEMENTS
        self.link, self.expiry = link, time.monotonic() + PLAN_SECONDS
        # A cursor that is given the same SQL again does not look up its types' adapters again.
        self.cursors: dict[str, psycopg.Cursor] = defaultdict(partial(_new_cursor, link))

    def are_current(self, link: psycopg.Connection) -> bool:
        return link is self.link and time.monotonic() < self.expiry


_statements: WeakKeyDictionary[BaseDatabaseWrapper, Statements] = WeakKeyDictionary()


def fetch(database: BaseDatabaseWrapper, sql: str, values: Sequence[Any]) -> list[Any]:
    cursor = _cursor(database, sql)
    cursor.execute(sql, values)
    return cursor.fetchall()


def execute_each(database: BaseDatabaseWrapper, sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if len(rows) == 1:  # Setting up a pipeline would cost more than the statement.
        _cursor(database, sql).execute(sql, rows[0])
    else:
        _cursor(database, sql).executemany(sql, rows)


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


def _new_cursor(link: psycopg.Connection) -> psycopg.Cursor:
    cursor = psycopg.Cursor(link)
    # Django's loader is in Python, and only marks each time as UTC, which the connection is in.
    cursor.adapters.register_loader("timestamptz", NATIVE_TIME_LOADER)
    return cursor


def _cursor(database: BaseDatabaseWrapper, sql: str) -> CursorWrapper:
    if database.vendor != "postgresql":
        return database.cursor()
    database.close_if_health_check_failed()
    database.ensure_connection()
    kept = _statements.get(database)
    if not (kept and kept.are_current(database.connection)):
        with database.wrap_database_errors:
            kept = _statements[database] = Statements(database.connection)
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    return wrap(kept.cursors[sql])  # type: ignore[arg-type]

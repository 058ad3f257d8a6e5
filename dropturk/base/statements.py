"""Running SQL that comes up again and again, so that the database plans it only now and then.

PostgreSQL plans these statements without seeing their values, so write each so that one plan suits
every job and person.
"""

import math
import select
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

REVIEW_SECONDS = 5
TABLE_SIZES = """
    SELECT oid, pg_relation_size(oid) FROM pg_class
    WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))
"""
MOST_STATEMENTS = 500
NATIVE_TIME_LOADER: Any = psycopg.adapters.get_loader(
    psycopg.adapters.types["timestamptz"].oid, psycopg.pq.Format.TEXT
)


class Statements:
    """What one PostgreSQL connection keeps: a plan and a cursor for each SQL.

    Django's own cursor binds values in the client, so PostgreSQL never sees a statement twice.
    Its `server_side_binding` would apply to every query, and limit each to 65,535 values.
    """

    def __init__(self, link: psycopg.Connection) -> None:
        link.prepared_max = MOST_STATEMENTS
        self.link = link
        # A cursor that is given the same SQL again does not look up its types' adapters again.
        self.cursors: dict[str, psycopg.Cursor] = defaultdict(partial(_new_cursor, link))
        self._magnitudes: dict[int, int] = {}
        self._reviewed_at = -math.inf
        self._socket = select.poll()
        self._socket.register(link, select.POLLIN)

    @property
    def is_due_for_review(self) -> bool:
        return time.monotonic() >= self._reviewed_at + REVIEW_SECONDS

    def review_plans(self) -> None:
        """A plan suits the size that its tables had, so drop the plans when a table has doubled."""
        sizes = self.link.execute(TABLE_SIZES)
        magnitudes = {table: (size or 0).bit_length() for table, size in sizes}
        if magnitudes != self._magnitudes:
            self.link.execute("DISCARD PLANS")
        # Each time, because rolling back the transaction that set it would unset it.
        self.link.execute("SET plan_cache_mode = force_generic_plan")
        self._magnitudes, self._reviewed_at = magnitudes, time.monotonic()

    def seems_connected(self) -> bool:
        """The server answered a moment ago, and has neither hung up nor sent an error since."""
        return not (self.is_due_for_review or self.link.closed or self._socket.poll(0))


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
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    return wrap(_statements_of(database).cursors[sql])  # type: ignore[arg-type]


def _statements_of(database: BaseDatabaseWrapper) -> Statements:
    kept = _statements.get(database)
    # This spares a request the query with which Django would test the connection.
    if kept and not database.health_check_done and kept.seems_connected():
        database.health_check_done = True
    database.close_if_health_check_failed()
    if not (kept and kept.link is database.connection):
        database.ensure_connection()
        with database.wrap_database_errors:
            kept = _statements[database] = Statements(database.connection)
    if kept.is_due_for_review:
        with database.wrap_database_errors:
            kept.review_plans()
    return kept

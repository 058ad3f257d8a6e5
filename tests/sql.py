from contextlib import contextmanager

from django.db import connection


@contextmanager
def recorded_sql():
    """The SQL that the block runs. Django's own log has none for what PostgreSQL has prepared."""
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield statements

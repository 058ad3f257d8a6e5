"""Bulk writes, where the ORM's own would take most of a request's time."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from types import NoneType
from typing import Any, Literal

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, F, Field, JSONField, Model, QuerySet, Value

from dropturk.base.statements import execute_each

# The drivers take these as they are.
PLAIN = frozenset({int, float, str, bool, NoneType})


def insert_rows(
    rows: Collection[Model], *, if_taken: Literal["fail", "skip", "replace"] = "fail"
) -> None:
    """As `bulk_create`, by one prepared statement. The rows do not learn their generated ids."""
    if rows:
        _write(*_insert(type(next(iter(rows))), if_taken), rows)


def update_rows(rows: Collection[Model], names: Sequence[str]) -> None:
    """As `bulk_update`, by one prepared statement in place of a CASE for each row and field."""
    if rows:
        _write(*_update(type(next(iter(rows))), *names), rows)


@cache
def _insert(model: type[Model], if_taken: str) -> tuple[str, list[Field]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    names = ", ".join(f'"{field.column}"' for field in fields)
    sql = f'INSERT INTO "{meta.db_table}" ({names}) VALUES ({", ".join(["%s"] * len(fields))})'
    if if_taken == "skip":
        sql += " ON CONFLICT DO NOTHING"
    elif if_taken == "replace":
        changes = (f'"{f.column}" = excluded."{f.column}"' for f in fields if not f.primary_key)
        sql += f' ON CONFLICT ("{meta.pk.column}") DO UPDATE SET {", ".join(changes)}'
    return sql, fields


@cache
def _update(model: type[Model], *names: str) -> tuple[str, list[Field]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f'UPDATE "{meta.db_table}" SET {changes} WHERE "{meta.pk.column}" = %s'
    return sql, [*fields, meta.pk]


def _write(sql: str, fields: Sequence[Field], rows: Iterable[Model]) -> None:
    database = connections[DEFAULT_DB_ALIAS]  # Each use of `connection` would look it up again.
    values = [[stored(f, getattr(row, f.attname), database) for f in fields] for row in rows]
    execute_each(database, sql, values)


def stored(field: Field, value: Any, database: BaseDatabaseWrapper) -> Any:
    """A field's value as the driver takes it."""
    if type(value) in PLAIN and not isinstance(field, JSONField):
        return value
    return field.get_db_prep_save(value, database)


def insert_from(source: QuerySet, model: type[Model], copies: int = 1, **given: object) -> int:
    """Insert a row of `model` for each row of `source`, in its order, inside the database.

    `given` holds constants, or `F` expressions on the source. Other fields take their default.
    With several `copies`, those of one source row come together, in the order of the source's ids.
    """
    columns: dict[str, F | Expression] = {}
    for field in model._meta.concrete_fields:
        value = given.get(field.name, field.get_default())
        if value is not None:
            columns[str(field.column)] = value if isinstance(value, F) else Value(value, field)
    rows = source.values(**{f"new_{column}": value for column, value in columns.items()})
    if copies > 1:
        key = next(f"new_{column}" for column, value in columns.items() if value == F("pk"))
        rows = rows.order_by().union(*[rows.order_by()] * (copies - 1), all=True).order_by(key)
    try:
        select, parameters = rows.query.sql_with_params()
    except EmptyResultSet:  # Django can tell that there is no row, as with `pk__in=[]`.
        return 0
    table, *names = map(connection.ops.quote_name, [model._meta.db_table, *columns])
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({', '.join(names)}) {select}", parameters)
        return cursor.rowcount

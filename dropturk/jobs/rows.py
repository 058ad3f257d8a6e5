"""Two bulk writes for which the ORM's own take most of a request's time."""

from collections.abc import Collection, Sequence

from django.db import connection, connections
from django.db.models import Expression, F, Model, QuerySet, Value


def update_rows(rows: Collection[Model], names: Sequence[str]) -> None:
    """As `bulk_update`, by one prepared statement in place of a CASE for each row and field."""
    if not rows:
        return
    database = connections["default"]  # Each use of `connection` would look it up again.
    meta, quote = next(iter(rows))._meta, database.ops.quote_name
    fields = [field for field in meta.concrete_fields if field.name in names]
    changes = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [
        [*(f.get_db_prep_save(getattr(row, f.attname), database) for f in fields), row.pk]
        for row in rows
    ]
    with database.cursor() as cursor:
        key = quote(str(meta.pk.column))
        cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {changes} WHERE {key} = %s", values)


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
    select, parameters = rows.query.sql_with_params()
    table, *names = map(connection.ops.quote_name, [model._meta.db_table, *columns])
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({', '.join(names)}) {select}", parameters)
        return cursor.rowcount

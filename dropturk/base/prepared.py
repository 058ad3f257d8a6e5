"""Queries that are turned into SQL once. Doing so each time is most of a short request's cost."""

import copy
from collections.abc import Callable, Collection
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import Expression, Field, Model, QuerySet, UUIDField

P = ParamSpec("P")
Row = TypeVar("Row")

UUID_FIELD: Field = UUIDField()


class Slot(Expression):
    """Stands for a positional argument: one value, or `size` of them."""

    def __init__(self, position: int, size: int | None) -> None:
        super().__init__(Field())
        self.position, self.size = position, size

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if self.size is None:
            return "%s", [(self.position, 0)]
        if not self.size:
            raise EmptyResultSet
        marks = ", ".join(["%s"] * self.size)
        return f"({marks})", [(self.position, index) for index in range(self.size)]


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Make a function that builds a queryset return its rows, and run its body only once.

    Positional arguments are ids, rows, times or collections of them. The body gets stand-ins,
    which it can only hand to `filter`. It runs again for each new set of keyword arguments, so
    they may shape the query. It must depend on nothing else, such as the clock.
    """

    @lru_cache(maxsize=512)
    def compiled(vendor: str, sizes: tuple[int | None, ...], **shape: Any) -> tuple[Any, ...]:
        queryset = build(*(Slot(*each) for each in enumerate(sizes)), **shape)  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(queryset.db)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def run(*values: P.args, **shape: P.kwargs) -> list[Row]:
        connection = connections["default"]
        sizes = tuple(_size_of(value) for value in values)
        try:
            queryset, compiler, sql, parameters = compiled(connection.vendor, sizes, **shape)  # type: ignore[arg-type]
        except EmptyResultSet:
            return []
        given = [_adapted(value, connection) for value in values]
        # A collection is padded with repeats, which IN ignores.
        filled = [
            given[p[0]][p[1] % len(given[p[0]])] if type(p) is tuple else p for p in parameters
        ]
        compiler, queryset = copy.copy(compiler), queryset.all()
        compiler.connection, compiler.as_sql = connection, lambda: (sql, filled)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return run


def _size_of(value: object) -> int | None:
    """Rounded up to a power of two, so that a few statements serve every length."""
    if isinstance(value, Model) or not isinstance(value, Collection):  # `request.user` is both.
        return None
    return len(value) and 1 << (len(value) - 1).bit_length()


def _adapted(value: object, connection: Any) -> list[object]:
    match value:
        case int():
            # An id from an address may be too large for SQLite even to compare.
            return [value if abs(value) < 2**63 else None]
        case None:
            return [None]
        case Model():
            return _adapted(value.pk, connection)
        case UUID():
            return [UUID_FIELD.get_db_prep_value(value, connection)]
        case datetime():
            return [connection.ops.adapt_datetimefield_value(value)]
        case Collection() if not isinstance(value, str):
            return [_adapted(item, connection)[0] for item in value]
    raise TypeError(f"A prepared query cannot take a {type(value).__name__}.")

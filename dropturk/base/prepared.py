"""Queries that are turned into SQL once. Doing so each time is most of a short request's cost."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial, wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet, UUIDField
from django.db.models.base import ModelState

from dropturk.base.statements import fetch

P = ParamSpec("P")
Row = TypeVar("Row")

UUID_FIELD: Field = UUIDField()


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Make a function that builds a queryset return its rows, and run its body only once.

    Positional arguments are ids, keys, rows, times or collections of them. The body gets
    stand-ins, which it can only hand to `filter`. It runs again for each new set of keyword
    arguments, so they may shape the query. It must depend on nothing else, such as the clock.

    The queryset gives whole rows, with or without `select_related`, or is a `values_list` of
    numbers, text and bytes. A list of one column is flat.
    """

    @lru_cache(maxsize=512)
    def compiled(vendor: str, sizes: tuple[int | None, ...], **shape: Any) -> tuple[Any, ...]:
        queryset: Any = build(*(Placeholder(*each) for each in enumerate(sizes)), **shape)  # type: ignore[arg-type]
        if columns := queryset.query.selected:
            read = partial(_read_values, itemgetter(*range(len(columns))))
        else:
            table = Table(queryset.model, queryset.query.select_related or {})
            queryset, read = queryset.values_list(*table.columns()), table.read_all  # type: ignore[assignment]
        try:
            return *queryset.query.sql_with_params(), read
        except EmptyResultSet:
            return None, [], read

    @wraps(build)
    def run(*values: P.args, **shape: P.kwargs) -> list[Row]:
        database = connections[DEFAULT_DB_ALIAS]
        sizes = tuple(map(_size_of, values))
        sql, parameters, read = compiled(database.vendor, sizes, **shape)  # type: ignore[arg-type]
        if sql is None:  # An empty collection, which matches nothing.
            return []
        given = [_adapted(value, database) for value in values]
        filled = [p.take(given) if type(p) is Parameter else p for p in parameters]
        return read(fetch(database, sql, filled), database)

    return run


@dataclass(frozen=True, slots=True)
class Parameter:
    position: int
    index: int = 0

    def take(self, given: list[list[object]]) -> object:
        """A collection is padded with repeats, which IN ignores."""
        values = given[self.position]
        return values[self.index % len(values)]


class Placeholder(Expression):
    """Stands for a positional argument: one value, or `size` of them."""

    def __init__(self, position: int, size: int | None) -> None:
        super().__init__(Field())
        self.position, self.size = position, size

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if self.size is None:
            return "%s", [Parameter(self.position)]
        if not self.size:
            raise EmptyResultSet
        marks = ", ".join(["%s"] * self.size)
        return f"({marks})", [Parameter(self.position, index) for index in range(self.size)]


class Table:
    """The columns of a model and of those joined to it, and the way back from a row of them."""

    def __init__(self, model: Any, related: dict[str, Any], start: int = 0) -> None:
        database, fields = connections[DEFAULT_DB_ALIAS], model._meta.concrete_fields
        self.model, self.names = model, [field.attname for field in fields]
        self.own = slice(start, start + len(fields))
        self.key, self.stop = start + fields.index(model._meta.pk), self.own.stop
        self.converters = [
            (at, convert, column)
            for at, column in enumerate(field.get_col(model._meta.db_table) for field in fields)
            for source in (
                database.ops.get_db_converters(column),
                column.get_db_converters(database),
            )
            for convert in source
        ]
        self.joins: list[tuple[Any, Table]] = []
        for name, further in related.items():
            relation = model._meta.get_field(name)
            joined = Table(relation.related_model, further, self.stop)
            self.joins.append((relation, joined))
            self.stop = joined.stop

    def columns(self) -> Iterator[str]:
        yield from self.names
        for relation, joined in self.joins:
            yield from (f"{relation.name}__{name}" for name in joined.columns())

    def read_all(self, rows: list[Any], database: Any) -> list[Any]:
        return [self.read(row, database) for row in rows]

    def read(self, row: Sequence[Any], database: Any) -> Model | None:
        if row[self.key] is None:
            return None
        values = list(row[self.own])
        for at, convert, column in self.converters:
            values[at] = convert(values[at], column, database)
        instance = _instance_of(self.model, zip(self.names, values, strict=True))
        for relation, joined in self.joins:
            relation.set_cached_value(instance, joined.read(row, database))
        return instance


def _read_values(pick: Callable[[Any], Any], rows: list[Any], _database: Any) -> list[Any]:
    return list(map(pick, rows))


def _instance_of(model: type[Model], values: Iterable[tuple[str, Any]]) -> Model:
    """As `Model.from_db`, but filled in the way that unpickling does, at a fifth of the cost."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(instance).update(values, _state=state)
    return instance


def _size_of(value: object) -> int | None:
    """Rounded up to a power of two, so that a few statements serve every length."""
    if isinstance(value, (int, str, Model, datetime)) or not isinstance(value, Collection):
        return None
    return len(value) and 1 << (len(value) - 1).bit_length()


def _adapted(value: object, database: Any) -> list[object]:
    match value:
        case int():
            # An id from an address may be too large for SQLite even to compare.
            fitting = value if abs(value) < 2**63 else None
            return [database.ops.adapt_integerfield_value(fitting, "BigIntegerField")]
        case None | str():
            return [value]
        case Model():
            return _adapted(value.pk, database)
        case UUID():
            return [UUID_FIELD.get_db_prep_value(value, database)]
        case datetime():
            return [database.ops.adapt_datetimefield_value(value)]
        case Collection():
            return [_adapted(item, database)[0] for item in value]
    raise TypeError(f"A prepared query cannot take a {type(value).__name__}.")

"""What answers are made of. Nothing is shown that is not named."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from django.db.models import Model
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

Shape = type[serializers.Serializer]

# Of every row that is worked on in the background.
WORK = "id status message created_at finished_at"


class Seconds(serializers.FloatField):
    def to_representation(self, value: Any) -> Any:
        return value.total_seconds()


FIELDS: dict[type, Callable[..., serializers.Field]] = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    str: serializers.CharField,
    dict: serializers.DictField,
    date: serializers.DateField,
    Decimal: partial(serializers.DecimalField, max_digits=None, decimal_places=6),
    timedelta: Seconds,
}


class ModelShape(serializers.ModelSerializer):
    def include_extra_kwargs(self, kwargs: Any, extra_kwargs: Any) -> Any:
        # Read-only fields lose `allow_blank`, and the schema would then bar "" as a choice.
        blank = {"allow_blank": True} if kwargs.get("allow_blank") else {}
        return {**super().include_extra_kwargs(kwargs, extra_kwargs), **blank}


def shape(source: type, names: str = "", /, called: str = "", **extra: Any) -> Shape:
    """A serializer of these attributes of a model, or of any annotated class, and of `extra`."""
    called = called or source.__name__
    if issubclass(source, Model):
        listed = names.split()
        meta = {"model": source, "fields": [*listed, *extra], "read_only_fields": listed}
        return type(called, (ModelShape,), {"Meta": type("Meta", (), meta)} | extra)
    hints = get_type_hints(source)
    typed = {
        name: field_for(hints.get(name) or get_type_hints(getattr(source, name).fget)["return"])
        for name in names.split()
    }
    return type(called, (serializers.Serializer,), typed | extra)


def field_for(hint: Any, **options: Any) -> serializers.Field:
    first = next(iter(get_args(hint)), hint)
    if get_origin(hint) is UnionType:
        return field_for(first, allow_null=NoneType in get_args(hint))
    if get_origin(hint) in (list, tuple):
        return serializers.ListField(child=field_for(first), **options)
    return FIELDS[hint](**options)


class Derived(serializers.Field):
    """What a function makes of the whole row, shown as `field` shows it."""

    def __init__(self, function: Callable[[Any], Any], field: serializers.Field) -> None:
        super().__init__(source="*", read_only=True, allow_null=field.allow_null)
        self.function, self.field = function, field
        extend_schema_field(field)(self)  # type: ignore[type-var]

    def to_representation(self, row: Any) -> Any:
        value = self.function(row)
        return None if value is None else self.field.to_representation(value)


class Count(serializers.Serializer):
    count = serializers.IntegerField(source="*")

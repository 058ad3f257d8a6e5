"""What requests are made of. These check types and sizes; the actions check the rules."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from django.db import models
from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import User
from dropturk.base.days import USABLE_DAY
from dropturk.base.validators import LARGEST_ID
from dropturk.datasets.models import Dataset

MOST_IDS = 1000


class Input(serializers.Serializer):
    """A misspelt name is refused, since to ignore a filter or a setting gives a wrong result."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            known = f"There is no such field. Known here: {', '.join(self.fields) or 'none'}."
            raise serializers.ValidationError(dict.fromkeys(unknown, known))
        return super().to_internal_value(data)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)


class Row(Id):
    """The id of one of the rows that `among(user)` gives."""

    def __init__(self, among: Callable[[User], QuerySet], **options: Any) -> None:
        super().__init__(**options)
        self.among = among

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if (pk := super().run_validation(data)) is None:
            return None
        if row := self.among(self.context["request"].user).filter(pk=pk).first():
            return row
        raise serializers.ValidationError(f"There is no {pk} that you can choose.")


def ids(child: Id, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=MOST_IDS, **options)


def given_dataset() -> Row:
    return Row(Dataset.objects.given_to)


def choices(among: Any, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(among), **options)


def text(longest: int, **options: Any) -> serializers.CharField:
    """Text that may be empty or left out."""
    return serializers.CharField(max_length=longest, allow_blank=True, required=False, **options)


def upload() -> serializers.FileField:
    """An empty file is left for the action to report."""
    return serializers.FileField(allow_empty_file=True)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class ModelInput(Input, serializers.ModelSerializer):
    """A request that takes its fields' types and bounds from a model, as the pages' forms do."""

    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.FloatField: Number,
    }

    def get_validators(self) -> list[Any]:
        """Uniqueness is left to the action, which checks it in its transaction."""
        return []


class Day(serializers.DateField):
    default_validators = USABLE_DAY

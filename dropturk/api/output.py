"""What the serializers of responses share."""

from datetime import timedelta
from typing import Any

from rest_framework import serializers

# The fields of every row that is worked on in the background.
WORK_FIELDS = ["id", "status", "message", "created_at", "finished_at"]


class ModelOutput(serializers.ModelSerializer):
    """A model as a response shows it. Requests have serializers of their own."""

    def include_extra_kwargs(self, kwargs: Any, extra_kwargs: Any) -> Any:
        # DRF drops `allow_blank` from a read-only field, and the schema would then bar "".
        blank = {"allow_blank": True} if kwargs.get("allow_blank") else {}
        return {**super().include_extra_kwargs(kwargs, extra_kwargs | {"read_only": True}), **blank}


class Seconds(serializers.FloatField):
    def to_representation(self, value: timedelta) -> float:  # type: ignore[override]
        return value.total_seconds()


class Count(serializers.Serializer):
    count = serializers.IntegerField(source="*")

"""Which labels may teach a model, and which may judge one."""

from collections.abc import Iterable

from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.datasets.models import Dataset, Flag, Label, Origin, Split


def with_text(labels: QuerySet[Label]) -> QuerySet[Label]:
    """Those that say what the crop reads, which for a blank one is nothing."""
    return labels.filter(flag__in=["", Flag.BLANK])


def independent(labels: QuerySet[Label]) -> QuerySet[Label]:
    """Those that no model's reading led to."""
    return labels.exclude(origin__in=[Origin.MODEL, Origin.SUGGESTED])


def for_training(user: User, datasets: Iterable[Dataset]) -> QuerySet[Label]:
    return with_text(Label.objects.visible_to(user)).filter(
        crop__split=Split.TRAIN, crop__document__dataset__in=datasets
    )

"""Which labels may teach a model, and which may judge one."""

from collections.abc import Iterable

from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.datasets.models import Dataset, Flag, Label, Origin, Split, is_test_sample

CASE_SAMPLE = 2000
LEAST_CASED = 30
ONE_CASE_SHARE = 0.98


def with_text(labels: QuerySet[Label]) -> QuerySet[Label]:
    """Those that say what the crop reads, which for a blank one is nothing."""
    return labels.filter(flag__in=["", Flag.BLANK])


def independent(labels: QuerySet[Label]) -> QuerySet[Label]:
    """Those that no model's reading led to."""
    return labels.exclude(origin__in=[Origin.MODEL, Origin.SUGGESTED])


def for_scoring(user: User, datasets: Iterable[Dataset]) -> QuerySet[Label]:
    """The test samples' labels, which no model has suggested, voted on or learnt from."""
    return with_text(independent(Label.objects.visible_to(user))).filter(
        is_test_sample("crop__"), crop__document__dataset__in=datasets
    )


def for_training(user: User, datasets: Iterable[Dataset]) -> QuerySet[Label]:
    return with_text(Label.objects.visible_to(user)).filter(
        crop__split=Split.TRAIN, crop__document__dataset__in=datasets
    )


def in_one_case(user: User, datasets: Iterable[Dataset]) -> bool:
    """Whether any of these was labelled all in capitals, or all in small letters.

    Its labels then say nothing about case, and a model that learnt theirs would unlearn its own.
    """
    for dataset in datasets:
        labels = independent(Label.objects.visible_to(user)).filter(crop__document__dataset=dataset)
        texts = labels.order_by("-pk").values_list("text", flat=True)[:CASE_SAMPLE]
        cased = [text for text in texts if text.upper() != text.lower()]
        commonest = max(sum(map(str.isupper, cased)), sum(map(str.islower, cased)))
        if len(cased) >= LEAST_CASED and commonest >= ONE_CASE_SHARE * len(cased):
            return True
    return False

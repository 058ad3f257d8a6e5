"""Accuracy in production: readings of randomly drawn donated words against people's labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, F, Q
from django.db.models.functions import TruncDate

from dropturk.datasets.models import Crop, Label
from dropturk.quality.tallies import Tally
from dropturk.training.labels import independent, with_text

RECENT_WORDS = 200
EARLIER_WORDS = 2000


@dataclass(frozen=True)
class Day:
    day: date
    model: str
    tally: Tally


@dataclass(frozen=True)
class Alert:
    recent: float
    earlier: float


def days() -> list[Day]:
    """By the day of donation and the model that read the scan, oldest first."""
    # A subquery, so that SQLite starts from the index of samples and not from every label.
    drawn = Crop.objects.filter(is_drift_sample=True, read_by__isnull=False)
    sample = Label.objects.filter(crop__in=drawn)
    rows = (
        with_text(independent(sample))
        .values_list(TruncDate("crop__document__created_at"), "crop__read_by__name")
        .annotate(right=Count("pk", filter=Q(text=F("crop__reading"))), judged=Count("pk"))
        .order_by()
    )
    return [Day(day, model, Tally(right, judged)) for day, model, right, judged in sorted(rows)]


def weeks(history: Iterable[Day]) -> dict[str, dict[date, Tally]]:
    """Each model's tally for each week, named by its Monday."""
    tallies: dict[str, dict[date, Tally]] = {}
    for each in history:
        own, monday = tallies.setdefault(each.model, {}), each.day - timedelta(each.day.weekday())
        own[monday] = _added(own.get(monday, Tally()), each.tally)
    return tallies


def alert(history: list[Day]) -> Alert | None:
    """Raised when the interval of the latest words lies wholly under that of the words before."""
    backwards = reversed(history)
    recent, earlier = _take(backwards, RECENT_WORDS), _take(backwards, EARLIER_WORDS)
    if recent.interval()[1] < earlier.interval()[0]:
        return Alert(recent.right / recent.judged, earlier.right / earlier.judged)
    return None


def _take(history: Iterator[Day], words: int) -> Tally:
    total = Tally()
    while total.judged < words and (each := next(history, None)):
        total = _added(total, each.tally)
    return total


def _added(a: Tally, b: Tally) -> Tally:
    return Tally(a.right + b.right, a.judged + b.judged)

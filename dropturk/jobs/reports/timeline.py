"""Work over time, by the hour while that fits a chart and by the day after."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone

from dropturk.jobs.models import HourlyWork
from dropturk.quality.tallies import Tally

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
LONGEST_BY_HOUR = timedelta(hours=48)
SHORTEST = timedelta(hours=7)
SUMMED = ("answers", "closed", "milliseconds", "pay", "right", "judged")


@dataclass(frozen=True, slots=True)
class Period:
    start: date | datetime
    answers: int = 0
    closed: int = 0
    milliseconds: int = 0
    pay: Decimal = Decimal(0)
    right: float = 0
    judged: int = 0

    @property
    def tally(self) -> Tally:
        return Tally(self.right, self.judged)

    @property
    def pace(self) -> float | None:
        """Seconds an answer."""
        return self.milliseconds / 1000 / self.answers if self.answers else None


@dataclass(frozen=True, slots=True)
class Timeline:
    unit: str
    steps: list[Period]


def timeline(work: QuerySet[HourlyWork], until: datetime | None = None) -> Timeline:
    """A step for each hour or day, idle ones too, from the first answer to the last or `until`."""
    rows = work.values_list("hour").annotate(*[Sum(name) for name in SUMMED]).order_by("hour")
    hours = {hour: dict(zip(SUMMED, sums, strict=True)) for hour, *sums in rows}
    if not hours:
        return Timeline("hour", [])
    first, last = min(hours), max(hours)
    if until:
        last += max((until - last) // HOUR, 0) * HOUR
    if last - first <= LONGEST_BY_HOUR:
        first = min(first, last - SHORTEST)
        starts = [first + n * HOUR for n in range((last - first) // HOUR + 1)]
        return Timeline("hour", [Period(timezone.localtime(h), **hours.get(h, {})) for h in starts])

    days: dict[date, Any] = defaultdict(Counter)
    for hour, sums in hours.items():
        days[timezone.localdate(hour)].update(sums)
    start, end = timezone.localdate(first), timezone.localdate(last)
    dates = [start + n * DAY for n in range((end - start).days + 1)]
    return Timeline("day", [Period(day, **days[day]) for day in dates])

"""Each worker's figures, in one job or summed over jobs and hours."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import sqrt
from typing import Any

from django.db.models import IntegerField, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.datasets.models import Flag
from dropturk.jobs.models import Job, Shift, Standing
from dropturk.jobs.models.totals import Counters
from dropturk.quality.workers import WINDOW

NUMBERS = [field.name for field in Counters._meta.fields if field.name != "flags"]
NOTABLE_DRIFT = 0.12


@dataclass(frozen=True, slots=True)
class Record:
    worker: User
    counts: Counters
    # Their state in each of the jobs that were summed.
    standings: list[Standing]

    @property
    def hours(self) -> float:
        return self.counts.milliseconds / 3_600_000

    @property
    def pace(self) -> float | None:
        """Seconds an answer."""
        return self._an_answer(self.counts.milliseconds / 1000)

    @property
    def answers_an_hour(self) -> float | None:
        return self.counts.answers / self.hours if self.hours else None

    @property
    def flag_rate(self) -> float | None:
        return self._an_answer(sum(self.counts.flags.values()))

    @property
    def flag_rates(self) -> dict[str, float | None]:
        flags = self.counts.flags
        return {flag.label: self._an_answer(flags[flag]) for flag in Flag if flags.get(flag)}

    @property
    def is_paused(self) -> bool:
        return any(standing.is_paused for standing in self.standings)

    @property
    def drift(self) -> float | None:
        """Their latest accuracy less their usual one, in the job where it has fallen most."""
        pairs = ((standing.recent_accuracy, standing.accuracy) for standing in self.standings)
        changes = [now - usual for now, usual in pairs if now is not None and usual is not None]
        return min(changes, default=None)

    @property
    def is_slipping(self) -> bool:
        """Whether the fall is both large and more than two standard errors."""
        usual = min(max(self.counts.accuracy or 0, 0), 1)
        by_chance = 2 * sqrt(usual * (1 - usual) / WINDOW)
        return (self.drift or 0) <= -max(NOTABLE_DRIFT, by_chance)

    def _an_answer(self, total: float) -> float | None:
        return total / self.counts.answers if self.counts.answers else None


def records_in(job: Job) -> list[Record]:
    standings = job.standings.filter(answers__gt=0).select_related("worker")
    return [Record(s.worker, s, [s]) for s in standings.order_by("-answers", "pk")]


def shifts_between(jobs: QuerySet[Job], first: date | None, last: date | None) -> QuerySet[Shift]:
    """Both days are included, and both are days in the site's time zone."""
    shifts = Shift.objects.filter(job__in=jobs)
    if first:
        shifts = shifts.filter(hour__gte=midnight(first))
    if last:
        shifts = shifts.filter(hour__lt=midnight(last) + timedelta(days=1))
    return shifts


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())


def records_over(shifts: QuerySet[Shift], standings: QuerySet[Standing]) -> list[Record]:
    """A record for each worker, summed from `shifts`."""
    by_worker: dict[int, list[Standing]] = {}
    for standing in standings.select_related("worker", "job").order_by("-job"):
        by_worker.setdefault(standing.worker_id, []).append(standing)

    sums = {f"sum_{name}": Sum(name) for name in NUMBERS}
    for flag in Flag.values:
        sums[flag] = Sum(Cast(KT(f"flags__{flag}"), IntegerField()), default=0)
    records = []
    rows: Iterable[Mapping[str, Any]] = shifts.values("worker").annotate(**sums).order_by("worker")
    for row in rows:
        flags = {flag: row[flag] for flag in Flag.values}
        counts = Shift(flags=flags, **{name: row[f"sum_{name}"] for name in NUMBERS})
        # Someone whose first answer came between the two queries waits for the next refresh.
        if own := by_worker.get(row["worker"]):
            records.append(Record(own[0].worker, counts, own))
    return records

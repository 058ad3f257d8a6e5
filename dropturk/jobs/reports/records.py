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
from dropturk.jobs.models import HourlyWork, Job, WorkerRecord
from dropturk.jobs.models.totals import Counters
from dropturk.quality.workers import WINDOW

NUMBERS = [field.name for field in Counters._meta.fields if field.name != "flags"]
NOTABLE_DRIFT = 0.12


@dataclass(frozen=True, slots=True)
class WorkerSummary:
    worker: User
    counts: Counters
    # Their state in each of the jobs that were summed.
    records: list[WorkerRecord]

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
        return any(record.is_paused for record in self.records)

    @property
    def drift(self) -> float | None:
        """Their latest accuracy less their usual one, in the job where it has fallen most."""
        pairs = ((record.recent_accuracy, record.accuracy) for record in self.records)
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


def records_in(job: Job) -> list[WorkerSummary]:
    records = job.worker_records.filter(answers__gt=0).select_related("worker")
    return [WorkerSummary(s.worker, s, [s]) for s in records.order_by("-answers", "pk")]


def hours_between(
    jobs: QuerySet[Job], first: date | None, last: date | None
) -> QuerySet[HourlyWork]:
    """Both days are included, and both are days in the site's time zone."""
    hours = HourlyWork.objects.filter(job__in=jobs)
    if first:
        hours = hours.filter(hour__gte=midnight(first))
    if last:
        hours = hours.filter(hour__lt=midnight(last) + timedelta(days=1))
    return hours


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())


def records_over(
    hours: QuerySet[HourlyWork], records: QuerySet[WorkerRecord]
) -> list[WorkerSummary]:
    """A summary for each worker, summed from `hours`."""
    by_worker: dict[int, list[WorkerRecord]] = {}
    for record in records.select_related("worker", "job").order_by("-job"):
        by_worker.setdefault(record.worker_id, []).append(record)

    sums = {f"sum_{name}": Sum(name) for name in NUMBERS}
    for flag in Flag.values:
        sums[flag] = Sum(Cast(KT(f"flags__{flag}"), IntegerField()), default=0)
    summaries = []
    rows: Iterable[Mapping[str, Any]] = hours.values("worker").annotate(**sums).order_by("worker")
    for row in rows:
        flags = {flag: row[flag] for flag in Flag.values}
        counts = HourlyWork(flags=flags, **{name: row[f"sum_{name}"] for name in NUMBERS})
        # Someone whose first answer came between the two queries waits for the next refresh.
        if own := by_worker.get(row["worker"]):
            summaries.append(WorkerSummary(own[0].worker, counts, own))
    return summaries

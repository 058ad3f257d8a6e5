"""Summing a data set's totals from nothing."""

from collections.abc import Iterator
from math import isclose
from typing import Any

from dropturk.base.rows import update_rows
from dropturk.jobs.models import HourlyWork, Job, JobTotals, WorkerRecord
from dropturk.jobs.outcomes.amounts import Amounts
from dropturk.jobs.outcomes.checking.finding import Difference
from dropturk.jobs.outcomes.ledger import COUNTER_FIELDS, JOB_FIELDS, SUMMED_FOR_THE_JOB, add_to

Row = JobTotals | WorkerRecord | HourlyWork


class Recount:
    """Unsaved twins of one job's rows of totals, which start at nought."""

    def __init__(self, job: Job) -> None:
        self.job, self.totals = job, JobTotals(job_id=job.pk)
        self.records: dict[int, WorkerRecord] = {}
        self.hours: dict[tuple[int, Any], HourlyWork] = {}

    def add(self, amounts: Amounts) -> None:
        for ((_, worker, hour), total), amount in amounts.items():
            if worker is None:
                add_to(self.totals, total, amount)
                continue
            add_to(self._record(worker), total, amount)
            add_to(self._hour(worker, hour), total, amount)
            if total in SUMMED_FOR_THE_JOB:
                add_to(self.totals, SUMMED_FOR_THE_JOB[total], amount)

    def _record(self, worker: int) -> WorkerRecord:
        if worker not in self.records:
            self.records[worker] = WorkerRecord(job_id=self.job.pk, worker_id=worker)
        return self.records[worker]

    def _hour(self, worker: int, hour: Any) -> HourlyWork:
        if (worker, hour) not in self.hours:
            self.hours[worker, hour] = HourlyWork(job_id=self.job.pk, worker_id=worker, hour=hour)
        return self.hours[worker, hour]

    def pairs(self) -> Iterator[tuple[Row, Row]]:
        """Each stored row beside its recounted twin. One that is missing stands in unsaved."""
        job = self.job
        yield JobTotals.objects.get(job=job), self.totals
        for record in job.worker_records.all():
            yield record, self._record(record.worker_id)
        stored = {(row.worker_id, row.hour): row for row in job.hourly_work.all()}
        for worker, hour in sorted(stored.keys() | self.hours.keys()):
            missing = HourlyWork(job=job, worker_id=worker, hour=hour)
            yield stored.get((worker, hour), missing), self._hour(worker, hour)

    def differences(self) -> Iterator[Difference]:
        for stored, recounted in self.pairs():
            for name in _fields(stored):
                has, should = getattr(stored, name), getattr(recounted, name)
                if not _same(has, should):
                    fault = f"{_describe(stored)} {name} {has}, not {should}"
                    yield Difference("job", self.job.pk, fault)

    def overwrite(self) -> None:
        for stored, recounted in list(self.pairs()):
            for name in _fields(stored):
                setattr(stored, name, getattr(recounted, name))
            if stored.pk:
                update_rows([stored], _fields(stored))
            else:
                stored.save()


def _fields(row: Row) -> list[str]:
    return JOB_FIELDS if isinstance(row, JobTotals) else COUNTER_FIELDS


def _describe(row: Row) -> str:
    if isinstance(row, JobTotals):
        return "its totals have"
    when = f" at {row.hour:%Y-%m-%d %H:%M} UTC" if isinstance(row, HourlyWork) else ""
    return f"worker {row.worker_id}{when} has"


def _same(has: Any, should: Any) -> bool:
    """Sums of floats drift by their rounding, and a count that fell to nought may keep its key."""
    if isinstance(has, dict):
        return all(_same(has.get(key, 0), should.get(key, 0)) for key in has.keys() | should.keys())
    if isinstance(has, list) or isinstance(should, list):
        return all(map(_same, has or [0, 0], should or [0, 0]))
    return isclose(has, should, rel_tol=1e-9, abs_tol=1e-7) if type(has) is float else has == should

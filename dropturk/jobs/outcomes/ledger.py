"""The lock on a data set's outcomes, and the running totals that are changed under it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone

from dropturk.base.rows import insert_rows, update_rows
from dropturk.base.statements import pipelined
from dropturk.datasets.models import Dataset
from dropturk.jobs import queries
from dropturk.jobs.models import Alert, HourlyWork, Job, JobTotals, PayEntry, WorkerRecord
from dropturk.jobs.models.totals import Counters
from dropturk.jobs.outcomes.amounts import Account, Amounts, Total, amounts_of_entry, hour_of

# The job's own name for the totals that it shares with its workers' records.
SUMMED_FOR_THE_JOB = {"right": "right", "judged": "judged", "pay": "spent"}
JOB_FIELDS = [field.name for field in JobTotals._meta.fields if not field.primary_key]
COUNTER_FIELDS = [field.name for field in Counters._meta.fields]
RECORD_FIELDS = [
    *COUNTER_FIELDS,
    "recent_accuracy",
    "failed_lately",
    "clocked_to",
]


def lock_outcomes(dataset_id: int) -> Dataset:
    """Until the transaction ends, nobody else changes the data set's answers, tasks or labels.

    The lock is the data set's and not one job's, since a crop can have tasks in several jobs.
    """
    (dataset,) = queries.locked_dataset(dataset_id)
    return dataset


@contextmanager
def open_ledger(dataset_id: int, now: datetime | None = None) -> Iterator["Ledger"]:
    """A transaction under that lock. Do not nest two: the outer would save stale totals."""
    with transaction.atomic():
        ledger = Ledger(lock_outcomes(dataset_id), now or timezone.now())
        yield ledger
        ledger.save()


@contextmanager
def open_job(job: Job, now: datetime | None = None) -> Iterator["Ledger"]:
    """The same for a caller that holds a job, whose `progress` is then brought up to date."""
    with open_ledger(job.dataset_id, now) as ledger:
        totals = ledger.totals(job.pk)
        yield ledger
    job.progress = totals


class Ledger:
    """A data set's jobs, totals and worker records, read under its lock and saved together."""

    def __init__(self, dataset: Dataset, now: datetime) -> None:
        self.dataset, self.now = dataset, now
        self._totals: dict[int, JobTotals] = {}
        self._records: dict[tuple[int, int], WorkerRecord] = {}
        self._hourly: dict[Account, dict[Total, Any]] = defaultdict(lambda: defaultdict(int))

    def totals(self, job_id: int) -> JobTotals:
        if job_id not in self._totals:
            (totals,) = queries.totals_with_job(job_id)
            totals.job.dataset = self.dataset
            self._totals[job_id] = totals
        return self._totals[job_id]

    def job(self, job_id: int) -> Job:
        """As it is now. One that was fetched before the lock may have been ended since."""
        return self.totals(job_id).job

    def record(self, job_id: int, worker_id: int) -> WorkerRecord:
        if (job_id, worker_id) not in self._records:
            self.load_records(job_id, [worker_id])
        return self._records[job_id, worker_id]

    def load_records(self, job_id: int, workers: Iterable[int]) -> None:
        """Fetch many in one query, ahead of the calls to `record`."""
        if missing := {worker for worker in workers if (job_id, worker) not in self._records}:
            for record in queries.worker_records(job_id, missing):
                self._records[job_id, record.worker_id] = record

    def post(self, amounts: Amounts) -> None:
        for (account, total), amount in amounts.items():
            if account.worker is None:
                add_to(self.totals(account.job), total, amount)
                continue
            self._hourly[account][total] += amount
            add_to(self.record(account.job, account.worker), total, amount)
            if total in SUMMED_FOR_THE_JOB:
                add_to(self.totals(account.job), SUMMED_FOR_THE_JOB[total], amount)

    def add_entry(self, entry: PayEntry) -> None:
        entry.save()
        self.post(amounts_of_entry(entry))

    def alert(self, job_id: int, kind: str, message: str, **about: int) -> None:
        """Raise an alert, unless the same one is open."""
        defaults = {"message": message, "created_at": self.now}
        Alert.objects.get_or_create(defaults, job_id=job_id, kind=kind, closed_at=None, **about)

    def save(self) -> None:
        jobs = {account.job for account in self._hourly}
        hours = [row for job_id in jobs for row in self._changed_hours(job_id)]
        changed = {(account.job, account.worker or 0) for account in self._hourly}
        with pipelined():
            update_rows([row for row in hours if row.pk], COUNTER_FIELDS)
            insert_rows([row for row in hours if not row.pk])
            update_rows([self._records[key] for key in sorted(changed)], RECORD_FIELDS)
            update_rows(self._totals.values(), JOB_FIELDS)

    def _changed_hours(self, job_id: int) -> list[HourlyWork]:
        accounts = [account for account in self._hourly if account.job == job_id]
        _, workers, hours = map(set, zip(*accounts, strict=True))
        rows = queries.hourly_work(job_id, workers, hours)
        stored = {Account(job_id, row.worker_id, row.hour): row for row in rows}
        changed = []
        for account in accounts:
            _, worker, hour = account
            row = stored.get(account) or HourlyWork(job_id=job_id, worker_id=worker, hour=hour)  # type: ignore[misc]
            for total, amount in self._hourly[account].items():
                add_to(row, total, amount)
            changed.append(row)
        return changed


def add_to(row: JobTotals | Counters, total: Total, amount: Any) -> None:
    match total.split("."):
        case ["flags", flag]:
            row.flags[flag] = row.flags.get(flag, 0) + amount
        case ["bands", band, part] if isinstance(row, JobTotals):
            row.bands.setdefault(band, [0, 0])[part == "judged"] += amount
        case _:
            setattr(row, total, getattr(row, total) + amount)


def raise_alert(job: Job, kind: str, message: str) -> None:
    with open_job(job) as ledger:
        ledger.alert(job.pk, kind, message)


def charge_for_batch(job: Job, worker_id: int, cost: Decimal) -> None:
    """Add a crowd batch's cost to the job and its worker. A negative cost takes it off again."""
    with open_job(job) as ledger:
        new = {"is_qualified": not job.qualification}
        WorkerRecord.objects.get_or_create(new, job=job, worker_id=worker_id)
        hour, reason = hour_of(ledger.now), PayEntry.Reason.BATCH
        ledger.add_entry(PayEntry(job=job, worker_id=worker_id, hour=hour, reason=reason, pay=cost))

"""What has been earned and is on no statement yet.

It is always the difference between all that was ever earned and all that was ever put on a
statement. So a late correction to a closed period, or a rounded cent, falls into the next one
without anyone having to notice it.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import F, Q, QuerySet, Sum

from dropturk.accounts.models import User
from dropturk.jobs.models import HourlyWork, Job, PayEntry
from dropturk.jobs.reports.records import midnight
from dropturk.payroll.models import StatementLine


class Work(NamedTuple):
    answers: int = 0
    milliseconds: int = 0
    pay: Decimal = Decimal(0)


class Owed(NamedTuple):
    worker: User
    # Unsaved.
    lines: list[StatementLine]

    @property
    def total(self) -> Decimal:
        return sum((line.amount for line in self.lines), Decimal(0))


def owed(jobs: QuerySet[Job], last_day: date, worker: User | None = None) -> list[Owed]:
    """Work up to the end of `last_day`, and every bonus and correction whatever its date.

    Crowds are left out, since they are paid by the batch.
    """
    whose = Q(worker=worker) if worker else Q(worker__is_outside=False)
    lines: dict[int, list[StatementLine]] = defaultdict(list)
    for worker_id, line in (*_work(jobs, whose, last_day), *_adjustments(jobs, whose)):
        lines[worker_id].append(line)
    workers = User.objects.filter(pk__in=lines).order_by("name", "email")
    return [Owed(each, sorted(lines[each.pk], key=lambda line: line.job_id)) for each in workers]


def _work(jobs: QuerySet[Job], whose: Q, last_day: date) -> Iterator[tuple[int, StatementLine]]:
    on_statements = StatementLine.objects.filter(job__in=jobs, adjustment=None)
    # Another manager of the same job may have closed a later period already.
    ahead = on_statements.filter(statement__period__last_day__gt=last_day).values("job")
    due = jobs.exclude(pk__in=ahead)
    in_time = Q(job__in=due, hour__lt=midnight(last_day + timedelta(days=1)))
    earned = _sums(HourlyWork.objects.filter(whose, in_time))
    adjusted = _sums(PayEntry.objects.filter(whose, in_time, reason__in=PayEntry.ADJUSTMENTS))
    as_work = on_statements.annotate(worker=F("statement__worker"), pay=F("amount"))
    closed = _sums(as_work.filter(job__in=due, worker__in={worker for _, worker in earned}))
    by_id = due.in_bulk()
    for (job_id, worker_id), all_time in sorted(earned.items()):
        job, before = by_id[job_id], closed.get((job_id, worker_id), Work())
        for_answers = all_time.pay - adjusted.get((job_id, worker_id), Work()).pay
        line = StatementLine(
            job=job,
            job_name=job.name,
            description="Work",
            answers=all_time.answers - before.answers,
            milliseconds=all_time.milliseconds - before.milliseconds,
            amount=round(for_answers, 2) - round(before.pay, 2),
        )
        # Labelling alone is not paid, so its answers alone make no statement.
        if line.amount or (line.answers and job.pool_id):
            yield worker_id, line


def _adjustments(jobs: QuerySet[Job], whose: Q) -> Iterator[tuple[int, StatementLine]]:
    entries = PayEntry.objects.filter(whose, job__in=jobs, reason__in=PayEntry.ADJUSTMENTS)
    for entry in entries.filter(line=None).select_related("job").order_by("pk"):
        about = {"job": entry.job, "job_name": entry.job.name, "adjustment": entry}
        description = f"{entry.get_reason_display()}: {entry.note}"
        line = StatementLine(**about, description=description, amount=round(entry.pay, 2))
        yield entry.worker_id, line


def _sums(rows: QuerySet) -> dict[tuple[int, int], Work]:
    """By job and worker."""
    named = {f"sum_{name}": Sum(name) for name in Work._fields}
    sums = rows.order_by().values_list("job", "worker").annotate(**named)
    return {(job, worker): Work(*totals) for job, worker, *totals in sums}

"""Checking that crowd batches agree with their jobs' answers and costs."""

from collections.abc import Iterator
from decimal import Decimal

from django.db import transaction

from dropturk.datasets.models import Dataset
from dropturk.jobs.models import PayEntry, WorkerRecord
from dropturk.jobs.outcomes import Difference, charge_for_batch, lock_outcomes
from dropturk.marketplaces.models import Visit


def differences(dataset: Dataset) -> Iterator[Difference]:
    for record, visits in _crowd_workers(dataset):
        if excess := _excess_answers(record, visits):
            yield Difference("batch", visits[0].pk, f"it counts {excess:,} answers too many")
        if missing := _uncharged(record, visits):
            yield Difference("batch", visits[0].pk, f"its job's cost is out by {missing}")


@transaction.atomic
def repair(dataset: Dataset) -> None:
    lock_outcomes(dataset.pk)
    for record, visits in _crowd_workers(dataset):
        excess = _excess_answers(record, visits)
        for visit in visits:
            if too_many := min(excess, visit.answers):
                excess, visit.answers = excess - too_many, visit.answers - too_many
                # A batch that is not whole waits for a manager, and is not approved unseen.
                visit.is_complete &= visit.answers >= visit.campaign.size
                visit.save(update_fields=["answers", "is_complete"])
        if missing := _uncharged(record, visits):
            charge_for_batch(record.job, record.worker_id, missing)


def _crowd_workers(dataset: Dataset) -> Iterator[tuple[WorkerRecord, list[Visit]]]:
    """Each one's record in a job, with their batches in it, newest first."""
    for record in WorkerRecord.objects.filter(job__dataset=dataset, worker__is_outside=True):
        theirs = Visit.objects.filter(campaign__job=record.job_id, worker=record.worker_id)
        if visits := list(theirs.select_related("campaign").order_by("-pk")):
            yield record, visits


def _excess_answers(record: WorkerRecord, visits: list[Visit]) -> int:
    return max(0, sum(visit.answers for visit in visits) - record.answers)


def _uncharged(record: WorkerRecord, visits: list[Visit]) -> Decimal:
    owed = sum(visit.campaign.cost for visit in visits if visit.status in Visit.OWED)
    charges = PayEntry.objects.filter(
        job=record.job_id, worker=record.worker_id, reason=PayEntry.Reason.BATCH
    )
    return Decimal(owed) - sum(charges.values_list("pay", flat=True))

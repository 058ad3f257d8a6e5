"""Erasing tasks with their answers. What the answers earned stays on the books."""

from collections import defaultdict

from django.db.models import QuerySet

from dropturk.jobs import queries
from dropturk.jobs.models import PayEntry, Task
from dropturk.jobs.outcomes.amounts import Account, change
from dropturk.jobs.outcomes.ledger import open_ledger
from dropturk.jobs.outcomes.task_batch import TaskBatch

KEPT = ("answers", "milliseconds", "pay")


def erase_some_tasks(dataset_id: int, tasks: QuerySet[Task]) -> None:
    """Keep them to a few hundred. Delete their crops or pages in the same transaction."""
    with open_ledger(dataset_id) as ledger:
        batch = TaskBatch(ledger, queries.tasks_by_id(list(tasks.values_list("pk", flat=True))))
        earned: dict[Account, dict] = defaultdict(lambda: dict.fromkeys(KEPT, 0))
        for task in batch.tasks.values():
            amounts = batch.amounts(task)
            ledger.post(change(amounts, {}))
            for (account, total), amount in amounts.items():
                if account.worker and total in KEPT:
                    earned[account][total] += amount
        for (job, worker, hour), sums in earned.items():
            about = {"job_id": job, "worker_id": worker, "hour": hour}
            ledger.add_entry(PayEntry(reason=PayEntry.Reason.WITHDRAWN, **about, **sums))
        Task.objects.filter(pk__in=batch.tasks).delete()

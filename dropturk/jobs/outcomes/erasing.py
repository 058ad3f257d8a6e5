"""Erasing tasks with their answers. What the answers earned stays on the books."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import QuerySet

from dropturk.base.deleting import delete_rows
from dropturk.base.rows import insert_rows
from dropturk.jobs import queries
from dropturk.jobs.models import PayEntry, Task
from dropturk.jobs.outcomes.amounts import Amounts, amounts_of, amounts_of_entry, change
from dropturk.jobs.outcomes.ledger import Ledger, open_ledger

KEPT = ("answers", "milliseconds", "pay")


def erase_some_tasks(dataset_id: int, tasks: QuerySet[Task]) -> None:
    """Keep them to a short step. Their labels stay as they are, so the caller must erase those."""
    with open_ledger(dataset_id) as ledger:
        ids = list(tasks.values_list("pk", flat=True))
        erased = _summed_amounts(ledger, ids)
        accounts = dict.fromkeys(account for account, _ in erased if account.worker)
        for job in {account.job for account in accounts}:
            ledger.load_records(job, (a.worker for a in accounts if a.worker and a.job == job))
        ledger.post(change(erased, {}))
        entries = []
        for account in accounts:
            about = {"job_id": account.job, "worker_id": account.worker, "hour": account.hour}
            earned = {total: erased[account, total] for total in KEPT}
            entries.append(PayEntry(reason=PayEntry.Reason.WITHDRAWN, **about, **earned))
            ledger.post(amounts_of_entry(entries[-1]))
        insert_rows(entries)
        delete_rows(Task, ids)


def _summed_amounts(ledger: Ledger, task_ids: Collection[int]) -> Amounts:
    tasks = {task.pk: task for task in queries.tasks_by_id(task_ids)}
    answers = defaultdict(list)
    for answer in queries.answers_to(task_ids):
        answer.task = tasks[answer.task_id]
        answers[answer.task_id].append(answer)
    summed: Amounts = defaultdict(int)
    for task in tasks.values():
        for key, amount in amounts_of(ledger.job(task.job_id), task, answers[task.pk]).items():
            summed[key] += amount
    return summed

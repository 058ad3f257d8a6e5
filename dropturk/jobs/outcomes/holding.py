"""Keeping open tasks back from a workforce. Callers check rights and write the audit row."""

from django.db.models import QuerySet

from dropturk.jobs.models import AnswerSlot, Job, Task
from dropturk.jobs.outcomes.filling import make_slots
from dropturk.jobs.outcomes.ledger import open_job
from dropturk.jobs.outcomes.settlement import Settlement, in_batches


def hold_tasks(job: Job, tasks: QuerySet[Task]) -> int:
    with open_job(job) as ledger:
        chosen = job.tasks.filter(pk__in=tasks, state=Task.State.OPEN)
        AnswerSlot.objects.filter(task__in=chosen).close()
        count = chosen.update(state=Task.State.HELD)
        ledger.totals(job.pk).held += count
    return count


def release_tasks(job: Job, tasks: QuerySet[Task]) -> int:
    with open_job(job) as ledger:
        chosen = job.tasks.filter(pk__in=tasks, state=Task.State.HELD)
        answered = set(chosen.exclude(answers=None).values_list("pk", flat=True))
        for ids in in_batches(answered):
            settlement = Settlement.of_task_ids(ledger, ids)
            for pk in ids:
                settlement.move(settlement.tasks[pk], Task.State.OPEN)
            settlement.settle(recount=ids)
        make_slots(job, chosen)
        untouched = chosen.update(state=Task.State.OPEN)
        ledger.totals(job.pk).held -= untouched
    return untouched + len(answered)

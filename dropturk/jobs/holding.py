"""Keeping open tasks back from a workforce. Callers check rights and write the audit row."""

from django.db.models import QuerySet

from dropturk.jobs.books import open_books
from dropturk.jobs.filling import make_places
from dropturk.jobs.models import Job, Place, Task
from dropturk.jobs.settling import Sitting


def hold_tasks(job: Job, tasks: QuerySet[Task]) -> int:
    with open_books(job) as books:
        chosen = job.tasks.filter(pk__in=tasks, state=Task.State.OPEN)
        Place.objects.filter(task__in=chosen).close()
        count = chosen.update(state=Task.State.HELD)
        books.progress.held += count
    return count


def release_tasks(job: Job, tasks: QuerySet[Task]) -> int:
    with open_books(job) as books:
        chosen = job.tasks.filter(pk__in=tasks, state=Task.State.HELD)
        sitting = Sitting(books, set(chosen.exclude(answers=None).values_list("pk", flat=True)))
        for task in sitting.each_task():
            sitting.ask_again(task)
        sitting.save()
        make_places(job, chosen)
        count = chosen.update(state=Task.State.OPEN)
        books.progress.held -= count
    return count + len(sitting.tasks)

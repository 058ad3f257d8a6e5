"""What only a job for an outside crowd needs. The caller checks the actor's rights."""

from django.db import transaction
from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.datasets.models import Document
from dropturk.jobs import audited
from dropturk.jobs.dispatch import holds_in
from dropturk.jobs.models import Hold, Job, Task
from dropturk.jobs.models.tasks import is_held_back
from dropturk.jobs.outcomes import ending
from dropturk.jobs.outcomes.holding import release_tasks


@transaction.atomic
def release_holds(actor: User, job: Job, holds: QuerySet[Hold]) -> int:
    """Let crowds see these words, in every job from now on."""
    chosen = holds_in(job).filter(
        pk__in=holds, crop__document__in=Document.objects.visible_to(actor)
    )
    if count := chosen.update(is_released=True):
        for each in job.dataset.jobs.filter(progress__held__gt=0).order_by("pk"):
            release_tasks(each, each.tasks.filter(~is_held_back()))
        record(actor, audited.RELEASED_WORDS, job, words=count)
    return count


@transaction.atomic
def give_back(actor: User, job: Job, *, only_held: bool = False) -> int:
    """Free the job's unanswered words for another job, and say how many."""
    states = [Task.State.HELD] if only_held else [Task.State.HELD, Task.State.OPEN]
    if freed := ending.give_back(job, states):
        record(actor, audited.GAVE_BACK_WORDS, job, tasks=freed)
    return freed

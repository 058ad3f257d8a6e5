"""What a worker may look back on. It is asked anew each time, as it is for a lease."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dropturk.accounts.models import User
from dropturk.accounts.privacy import barrier
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.models import Answer, Gold, Job
from dropturk.jobs.reports.mistakes import LATEST, Mistake


class OwnMistakes(NamedTuple):
    shown: list[Mistake]
    # How many more were on gold that is still testing other people.
    on_gold: int


def still_open_to(worker: User, task: str) -> Q:
    """For a query on rows whose field `task` is a task that this person was given."""
    begun = Job.objects.filter(worker_records__worker=worker, pool__members=worker)
    begun = begun.exclude(dataset__in=Dataset.objects.expired()).select_related("pool", "dataset")
    verdicts: dict[tuple[int | None, str], str | None] = {}
    cleared = []
    for job in begun:
        if (key := (job.pool_id, job.dataset.privacy)) not in verdicts:
            verdicts[key] = barrier(job.dataset.privacy, user=worker, pool=job.pool)
        if verdicts[key] is None:
            cleared.append(job.pk)

    def about(documents: QuerySet[Document]) -> Q:
        of_word, of_page = (f"{task}__{subject}__document__in" for subject in ("crop", "page"))
        return Q(**{of_word: documents}) | Q(**{of_page: documents})

    in_cleared_job = Q(**{f"{task}__job__in": cleared}) & about(Document.objects.current())
    return in_cleared_job | about(Document.objects.visible_to(worker))


def own_mistakes(worker: User) -> OwnMistakes:
    """Newest first. Those of a practice round are shown, since it told them the answers."""
    answers = Answer.objects.mistakes().counted().filter(still_open_to(worker, "task"))
    unfinished = Q(job__progress__done__lt=F("job__progress__tasks"))
    asked_as_gold = Gold.objects.filter(unfinished, task__crop=OuterRef("task__crop"))
    latest = (
        answers.filter(worker=worker, task__crop__label__isnull=False)
        .exclude(task__crop__label__text=F("text"), task__crop__label__flag=F("flag"))
        .annotate(is_asked_as_gold=Exists(asked_as_gold))
        .select_related("task__crop__label", "job__template", "lease")
        .order_by("-pk")[:LATEST]
    )
    shown, on_gold = [], 0
    for answer in latest:
        assert answer.task.crop
        label = answer.task.crop.label
        if answer.is_asked_as_gold and label.is_gold and not answer.lease.is_practice:
            on_gold += 1
        else:
            shown.append(Mistake(answer, label))
    return OwnMistakes(shown, on_gold)

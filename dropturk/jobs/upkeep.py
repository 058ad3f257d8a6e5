"""What keeps a job moving between requests. Every step can be repeated or cut short."""

import random
from collections.abc import Callable
from math import ceil

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from dropturk.datasets.models import Label, Origin, Split
from dropturk.jobs.books import open_books
from dropturk.jobs.gold import stock_gold
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, Job, Lease, Progress, Standing, Task
from dropturk.jobs.routing import Queue, Workforce
from dropturk.jobs.settling import AT_A_TIME, Sitting
from dropturk.jobs.watching import reweigh
from dropturk.quality.stopping import may_pass_unseen
from dropturk.quality.tallies import Tally, band_limits, model_accuracy

AUDITED_SHARE = 0.05


def keep_up(job: Job) -> None:
    while _reweigh_some(job):
        pass
    if job.lets_model_pass and KINDS[job.template.kind].gives_text:
        while _take_back_some(job) or (not job.is_paused and _let_some_pass(job)):
            pass
    review_stranded(job)


def restock(job: Job) -> None:
    """Take in gold that was imported while the job ran."""
    with open_books(job):
        stock_gold(job)


def review_stranded(job: Job) -> None:
    """Once nobody has anything left to answer, what is still open goes to review."""
    while _review_some(job):
        pass


def _review_some(job: Job) -> bool:
    waiting = job.tasks.filter(state=Task.State.OPEN)
    if not waiting.exists() or not _is_exhausted(job):
        return False
    with open_books(job) as books:
        if not _is_exhausted(job):  # An answer has opened something new meanwhile.
            return False
        sitting = Sitting(books, list(waiting.values_list("pk", flat=True)[:AT_A_TIME]))
        for task in sitting.each_task():
            sitting.strand(task)
        sitting.save()
    return True


def _is_exhausted(job: Job) -> bool:
    workforce = Workforce(job)
    if workforce.is_endless:
        return False
    standings = {standing.worker_id: standing for standing in job.standings.all()}
    has_people = False
    for member in workforce.cleared():
        standing = standings.get(member.pk) or Standing()
        standing.job, standing.worker, has_people = job, member, True
        if Queue(standing, None, timezone.now()).has_any():
            return False
    # With nobody at all, as just after a new NDA, the work waits for them.
    return has_people


def _reweigh_some(job: Job) -> bool:
    behind = job.standings.filter(reweigh_below__isnull=False)
    if not behind.exists():
        return False
    with open_books(job) as books:
        books.load(behind.values_list("worker", flat=True))
        for standing in list(books.standings.values()):
            if standing.reweigh_below:
                reweigh(books, standing, standing.reweigh_below)
    return True


def _read_in_bands(job: Job, passes: Callable[[Tally], bool]) -> Q:
    """Matches the tasks read by a model at a confidence whose measured record `passes`."""
    matches = Q(pk__in=[])
    for name, tally in Progress.objects.get(job=job).bands.items():
        model, band = name.split("/")
        if model.isdigit() and passes(Tally(*tally)):
            low, high = band_limits(int(band))
            matches |= Q(crop__read_by=model, crop__confidence__gte=low, crop__confidence__lt=high)
    return matches


def _let_some_pass(job: Job) -> bool:
    """Label unasked words that the model has proved it can read, but for a sample to audit."""
    ready = job.tasks.filter(
        _read_in_bands(job, lambda band: may_pass_unseen(band, job.target)),
        ~Exists(Lease.objects.filter(task=OuterRef("pk"))),
        state=Task.State.OPEN,
        is_audit=False,
        crop__split=Split.TRAIN,
        crop__is_drift_sample=False,
        crop__label=None,
    ).exclude(crop__reading="")
    if not (found := list(ready.values_list("pk", flat=True)[:AT_A_TIME])):
        return False
    with open_books(job) as books:
        sitting = Sitting(books, list(ready.filter(pk__in=found).values_list("pk", flat=True)))
        ids = list(sitting.tasks)
        audited = set(random.sample(ids, ceil(AUDITED_SHARE * len(ids))))
        for task in sitting.each_task():
            if task.pk in audited:
                task.is_audit = True
            elif crop := task.crop:
                sure = model_accuracy(crop.confidence, books.band(crop))
                sitting.close(task, Task.Closer.MODEL, "", sure)
                label = Label(text=crop.reading, origin=Origin.MODEL, confidence=sure)
                sitting.give_label(task, crop, label, {})
        sitting.save()
    return True


def _take_back_some(job: Job) -> bool:
    """Ask people after all, where audits have brought the model's record under the target."""
    failed = _read_in_bands(job, lambda band: band.right < job.target * band.judged)
    passed = job.tasks.filter(failed, state=Task.State.DONE, closed_by=Task.Closer.MODEL)
    passed = passed.filter(crop__label__origin=Origin.MODEL)
    if not passed.exists():
        return False
    with open_books(job) as books:
        sitting = Sitting(books, list(passed.values_list("pk", flat=True)[:AT_A_TIME]))
        for task in sitting.each_task():
            sitting.ask_again(task, job.answers_at_first)
        sitting.save()
        books.alert(Alert.Kind.AUDIT, "Model-labelled words missed the target and were reopened.")
    return True

"""What each person should know now.

It is read from the rows that the work leaves behind, so the work need know nothing of
notifications, and none is lost in a crash or sent for a change that was rolled back. A text may
hold counts and the names of jobs and people, but never anything from a document.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.base.work import Status
from dropturk.fields.models import FieldRun
from dropturk.jobs.models import Alert, HourlyWork, Job, WorkerRecord
from dropturk.jobs.reports.offers import jobs_with_work_for
from dropturk.jobs.reports.stages import Stage, followed_jobs, stage, unfinished
from dropturk.notifications.models import Topic
from dropturk.questions.models import Question
from dropturk.registry.models import SERVING
from dropturk.training.models import Run

# How long something that has happened, such as the end of a job, stays on the list.
KEPT_FOR = timedelta(days=7)
# Each kind of run, with what it is called and the route of its page.
RUNS: list[tuple[Any, str, str]] = [
    (Run, "Training run", "training:detail"),
    (FieldRun, "Field run", "fields:run"),
]


class News(NamedTuple):
    topic: Topic
    key: str
    text: str
    path: str


def waiting_work(user: User) -> Iterator[News]:
    """It takes several queries for each job, so it is asked less often than the rest."""
    if user.has_role(Role.ANNOTATOR, Role.MANAGER):
        for job in jobs_with_work_for(user):
            if job.pool_id:  # Someone who labels alone has started the job themselves.
                path = reverse("workbench:work", args=[job.pk])
                yield News(Topic.WORK, str(job.pk), f"Work is waiting in “{job}”.", path)


def other_news(user: User) -> Iterator[News]:
    since = timezone.now() - KEPT_FOR
    if user.has_role(Role.ANNOTATOR, Role.MANAGER):
        yield from _as_a_worker(user, since)
    if user.has_role(Role.MANAGER):
        yield from _about_jobs(user, since)
        yield from _about_workers(user)
    if user.has_role(Role.ENGINEER):
        yield from _about_training(user, since)
        yield from _about_withdrawn_data(user)


def _as_a_worker(user: User, since: datetime) -> Iterator[News]:
    my_work = reverse("my_work:index")
    for record in _pauses().filter(worker=user, job__pool__members=user):
        text = f"Your work in “{record.job}” is paused until a manager looks."
        yield News(Topic.PAUSE, f"own {record.pk}", text, my_work)
    replied = Question.objects.filter(worker=user, replied_at__gt=since)
    for job, name, last in replied.values_list("job", "job__name").annotate(Max("replied_at")):
        text = f"A manager has replied to you about “{name}”."
        yield News(Topic.ANSWER, f"{job} {last.timestamp()}", text, f"{my_work}#questions")
    for statement in user.statements.filter(paid_at__gt=since).select_related("period"):
        text = f"{statement.period}: your statement is marked as paid."
        yield News(Topic.PAY, str(statement.pk), text, f"{my_work}#statements")


def _about_jobs(user: User, since: datetime) -> Iterator[News]:
    lately = HourlyWork.objects.filter(job=OuterRef("pk"), hour__gt=since)
    for job in followed_jobs(user).annotate(is_recent=Exists(lately)):
        key, now_at = str(job.pk), stage(job)
        if count := job.progress.in_review:
            text = f"“{job}” has {count:,} dispute{pluralize(count)} to decide."
            yield News(Topic.DISPUTES, key, text, reverse("review:queue", args=[job.pk]))
        if now_at == Stage.OUT_OF_BUDGET:
            text = f"“{job}” has spent its budget, and hands out no more work."
            yield News(Topic.BUDGET, key, text, reverse("jobs:settings", args=[job.pk]))
        if now_at == Stage.FINISHED and job.is_recent:
            path = reverse("jobs:detail", args=[job.pk])
            yield News(Topic.JOB_FINISHED, key, f"“{job}” is finished.", path)


def _about_workers(user: User) -> Iterator[News]:
    waiting = Question.objects.visible_to(user).waiting().values_list("job", "job__name")
    for job, name, count, newest in waiting.annotate(Count("pk"), Max("pk")):
        text = f"“{name}” has {count:,} question{pluralize(count)} from its workers."
        yield News(Topic.QUESTION, f"{job} {newest}", text, reverse("questions:list"))
    automatic = _pauses().exclude(pause_reason=Alert.Kind.BY_HAND).exclude(worker__is_outside=True)
    for record in automatic.filter(job__in=Job.objects.visible_to(user)):
        why = record.get_pause_reason_display().lower()
        text = f"{record.worker} was paused in “{record.job}”: {why}."
        path = reverse("workers:detail", args=[record.worker_id])
        yield News(Topic.PAUSE, str(record.pk), text, path)


def _pauses() -> QuerySet[WorkerRecord]:
    """Those that still keep someone from work."""
    paused = WorkerRecord.objects.exclude(paused_at=None)
    return paused.filter(job__in=unfinished(Job.objects.all())).select_related("job", "worker")


def _about_training(user: User, since: datetime) -> Iterator[News]:
    for model, name, route in RUNS:
        runs = model.objects.visible_to(user).filter(owner=user, finished_at__gt=since)
        ended = runs.filter(status__in=[Status.DONE, Status.FAILED])
        for pk, status in ended.values_list("pk", "status"):
            text = f"{name} {pk} has {'finished' if status == Status.DONE else 'failed'}."
            path = reverse(route, args=[pk])
            yield News(Topic.TRAINING_FINISHED, path, text, path)


def _about_withdrawn_data(user: User) -> Iterator[News]:
    """Such a model stays in service until an engineer replaces it, so they must hear of it."""
    for model, _, route in RUNS:
        runs = model.objects.visible_to(user).filter(model__has_withdrawn_data=True)
        for pk, name in runs.filter(model__stage__in=SERVING).values_list("pk", "model__name"):
            text = f"“{name}” is in service, and learnt from a document that has been withdrawn."
            path = reverse(route, args=[pk])
            yield News(Topic.WITHDRAWN_DATA, path, text, path)

"""The queries of the workbench's one request, each compiled to SQL only once.

They fetch rows and decide nothing. Rules about who may do what stay in plain Python, because a
prepared query would go on using whatever a rule worked out on its first call.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.sessions.models import Session
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import Credentials, credential_checks, credential_rows
from dropturk.base.prepared import prepared
from dropturk.datasets.models import CropImage, Dataset, Document
from dropturk.jobs.models import (
    Alert,
    Allowance,
    Answer,
    AnswerSlot,
    Decision,
    HourlyWork,
    Job,
    JobTotals,
    Lease,
    Task,
    WorkerRecord,
)
from dropturk.jobs.models.answers import ID_ORDER
from dropturk.jobs.models.tasks import is_held_back

JOB_DETAILS = ("dataset", "template", "pool", "progress")


# Who is asking


@prepared
def session_data(key: str | None, now: datetime) -> QuerySet[Session, str]:
    sessions = Session.objects.filter(pk=key, expire_date__gt=now)
    return sessions.values_list("session_data", flat=True)


@prepared
def user_by_id(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk)


@prepared
def credentials(people: Collection[int], pool: int, now: datetime) -> QuerySet[Any, Any]:
    return credential_rows(people, pool, now)


# The job and its workers


@prepared
def job_begun_by(worker: User, pk: int) -> QuerySet[Job]:
    return Job.objects.filter(pk=pk, worker_records__worker=worker).select_related(*JOB_DETAILS)


class Circumstances(NamedTuple):
    is_paused_here: bool
    # Paused for doing harm, in another job of the same pool.
    is_paused_elsewhere: bool
    # Some of the data set's documents have been withdrawn, and are not erased yet.
    has_withdrawals: bool
    credentials: Credentials


def circumstances(worker: User, job: int, now: datetime) -> Circumstances | None:
    """None if the job has been deleted."""
    for here, elsewhere, withdrawals, *has in circumstance_rows(worker, job, now):
        return Circumstances(here, elsewhere, withdrawals, Credentials(*has))
    return None


@prepared
def circumstance_rows(worker: User, job: int, now: datetime) -> QuerySet[Job, Any]:
    pool, records = OuterRef("pool"), WorkerRecord.objects
    return Job.objects.filter(pk=job).values_list(
        Exists(records.filter(job=job, worker=worker, paused_at__isnull=False)),
        Exists(records.paused_for_harm().filter(job__pool=pool, worker=worker).exclude(job=job)),
        Exists(Document.objects.filter(dataset=OuterRef("dataset"), is_withdrawn=True)),
        *credential_checks(worker, pool, now),
    )


@prepared
def unpaused_members(
    job: Job, pool: Pool, owner: int, *, pool_wide: bool, most: int | None
) -> QuerySet[User]:
    paused = WorkerRecord.objects.filter(job=job, paused_at__isnull=False)
    members = User.objects.filter(pools=pool).exclude(pk__in=paused.values("worker"))
    if pool_wide:
        harmful = WorkerRecord.objects.paused_for_harm().filter(job__pool=pool)
        members = members.exclude(pk__in=harmful.exclude(worker=owner).values("worker"))
    return members.order_by("pk")[:most]


@prepared
def worker_records(
    job: int, workers: Collection[int], *, lock: bool = False
) -> QuerySet[WorkerRecord]:
    records = WorkerRecord.objects.filter(job=job, worker__in=workers)
    return records.select_for_update() if lock else records


class LatestAnswer(NamedTuple):
    credit: float | None
    text: str
    flag: str
    milliseconds: int
    revision: int
    suggestion: str
    is_planted: bool
    model_reading: str
    model_confidence: float


@prepared
def latest_answers(worker: int, job: int, after: int, *, most: int) -> QuerySet[Answer, Any]:
    """Their counted answers with an id above `after`, newest first."""
    answers = Answer.objects.counted().newest_first(worker, job).filter(order__gt=after)
    rows = answers.annotate(
        suggestion=F("lease__suggestion"),
        is_planted=F("lease__is_planted"),
        model_reading=F("task__crop__reading"),
        model_confidence=F("task__crop__confidence"),
    )
    return rows.values_list(*LatestAnswer._fields)[:most]


# Handing out tasks


def unmet_slots(job: Job, worker: User, start: int, lane: int, or_leased: Q) -> QuerySet:
    """In queue order, the wanted slots of tasks that this person has not answered or skipped."""
    theirs = {"task": OuterRef("task"), "worker": worker}
    slots = AnswerSlot.objects.filter(
        ~Exists(Answer.objects.filter(**theirs)),
        ~Exists(Lease.objects.filter(Q(is_skipped=True) | or_leased, **theirs)),
        job=job,
        lane=lane,
        is_wanted=True,
    )
    return slots.alias(order=ID_ORDER).filter(order__gte=start).order_by("order")


def free_among_unmet(job: Job, worker: User, start: int, now: datetime, lane: int) -> QuerySet:
    in_hand = Q(slot__free_at__gt=now, slot__holder=F("pk"))
    return unmet_slots(job, worker, start, lane, in_hand).filter(free_at__lte=now)


def claimed(slots: QuerySet, subject: str, most: int, lock: bool) -> QuerySet[AnswerSlot]:
    if lock:
        slots = slots.select_for_update(skip_locked=True, of=["self"])
    return slots.select_related(subject)[:most]


@prepared
def first_unmet_slot(job: Job, worker: User, start: int, *, lane: int) -> QuerySet[Any, int]:
    return unmet_slots(job, worker, start, lane, Q()).values_list("pk", flat=True)[:1]


@prepared
def free_slots(
    job: Job,
    worker: User,
    start: int,
    now: datetime,
    *,
    lane: int,
    subject: str,
    most: int,
    lock: bool,
) -> QuerySet[AnswerSlot]:
    return claimed(free_among_unmet(job, worker, start, now, lane), subject, most, lock)


@prepared
def unmet_gold(
    worker: User, job: Job, now: datetime, *, most: int, is_outside: bool
) -> QuerySet[Task]:
    """Gold tasks whose crop this person has answered in no job, and does not hold now."""
    theirs = Answer.objects.filter(task=OuterRef("pk"), worker=worker)
    answered = Task.objects.filter(Exists(theirs), crop=OuterRef("crop"))
    leased = Lease.objects.filter(task=OuterRef("pk"), worker=worker)
    tasks = Task.objects.filter(
        ~Exists(answered),
        ~Exists(leased.filter(Q(is_skipped=True) | Q(slot__free_at__gt=now))),
        gold__job=job,
        gold__is_suspect=False,
        crop__label__is_gold=True,
        crop__is_retired=False,
        crop__document__is_withdrawn=False,
    )
    if is_outside:
        tasks = tasks.filter(~is_held_back())
    return tasks.select_related("crop__label").order_by("gold")[:most]


@prepared
def leased_slots(worker: User, leases: Collection[UUID], *, lock: bool) -> QuerySet[AnswerSlot]:
    own = Lease.objects.filter(pk__in=leases, worker=worker).values("slot")
    slots = AnswerSlot.objects.filter(pk__in=own)
    return slots.select_for_update(skip_locked=True) if lock else slots


@prepared
def locked_allowance(worker: User) -> QuerySet[Allowance]:
    return Allowance.objects.filter(worker=worker).select_for_update()


@prepared
def pixels_of(crops: Collection[int]) -> QuerySet[CropImage, tuple[int, bytes | memoryview]]:
    return CropImage.objects.filter(pk__in=crops).values_list("pk", "data")


# Taking answers in


@prepared
def locked_dataset(pk: int) -> QuerySet[Dataset]:
    locked = Dataset.objects.select_for_update(no_key=True, of=["self"])
    return locked.filter(pk=pk).select_related("prereading")


@prepared
def totals_with_job(job: int) -> QuerySet[JobTotals]:
    return JobTotals.objects.filter(job=job).select_related("job__template", "job__pool")


@prepared
def leases_with_tasks(ids: Collection[UUID]) -> QuerySet[Lease]:
    """By id alone: given the job as well, a query planner may start from all of its tasks."""
    return Lease.objects.filter(pk__in=ids).select_related("task", "slot")


@prepared
def tasks_by_id(ids: Collection[int]) -> QuerySet[Task]:
    return Task.objects.filter(pk__in=ids).select_related("crop__label", "gold")


@prepared
def task_ids_of_crops(crops: Collection[int], *, with_gold: bool) -> QuerySet[Task, int]:
    """In every job. Tasks that ask the crop as gold come only if they are asked for.

    Only ids, because PostgreSQL reads every crop for a join until it has analysed a new job.
    """
    tasks = Task.objects.filter(crop__in=crops)
    tasks = tasks if with_gold else tasks.exclude(state=Task.State.GOLD)
    return tasks.values_list("pk", flat=True)


@prepared
def decisions_on(crops: Collection[int]) -> QuerySet[Decision]:
    return Decision.objects.filter(crop__in=crops)


@prepared
def answers_to(tasks: Collection[int]) -> QuerySet[Answer]:
    return Answer.objects.filter(task__in=tasks).select_related("lease").order_by("pk")


@prepared
def wanted_slots(tasks: Collection[int]) -> QuerySet[AnswerSlot, tuple[int, int]]:
    return AnswerSlot.objects.filter(task__in=tasks, is_wanted=True).values_list("task", "pk")


@prepared
def open_alerts_about(job: int, worker: int) -> QuerySet[Alert, str]:
    """Their kinds."""
    alerts = Alert.objects.filter(job=job, worker=worker, closed_at=None)
    return alerts.values_list("kind", flat=True)


@prepared
def hourly_work(
    job: int, workers: Collection[int], hours: Collection[datetime]
) -> QuerySet[HourlyWork]:
    return HourlyWork.objects.filter(job=job, hour__in=hours, worker__in=workers)

"""Handing out tasks, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record_seen
from dropturk.base.prepared import prepared
from dropturk.base.rows import insert_rows, update_rows
from dropturk.jobs import gold, screening
from dropturk.jobs.books import most_milliseconds, open_books, pay_for, standings_of
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, Answer, Job, Lease, Place, Progress, Standing, Task
from dropturk.jobs.models.answers import LONG_AGO
from dropturk.jobs.pacing import Pace
from dropturk.jobs.routing import Queue, job_barrier, own_tasks, pauses_in
from dropturk.jobs.upkeep import review_stranded
from dropturk.jobs.watching import end_qualification

LEASE_TIME = timedelta(minutes=5)
# A browser asks with every answer. Writing as often would gain nothing.
RENEW_EVERY = timedelta(seconds=25)
MAX_BATCH = 50


class Supply(StrEnum):
    """What to tell a person whose batch has run out."""

    MORE = "more"
    HELD = "held"  # What is left is leased to others, or to another tab.
    FINISHED = "finished"
    PAUSED = "paused"
    BARRED = "barred"


@dataclass(frozen=True, slots=True)
class Batch:
    items: list[dict[str, Any]]
    supply: Supply
    message: str = ""


OUT_OF_BUDGET = Batch([], Supply.PAUSED, "This job has reached its budget.")
WORKER_PAUSED = Batch([], Supply.PAUSED, "Your work is paused until a manager looks.")
TOO_FAST = Batch(
    [], Supply.PAUSED, "Confidential work comes at a limited pace. More is on its way."
)


def outlook(worker: User, job: Job) -> Batch:
    """What a person would find in this job, without leasing anything."""
    standing = Standing.objects.filter(job=job, worker=worker).first()
    standing = standing or Standing(job=job, worker=worker)
    if closed := _closed_to(worker, job) or _paused(standing):
        return closed
    queue = Queue(standing, job_barrier(worker, job), timezone.now())
    if _affordable(job, 1, queue.now) < 1:
        return OUT_OF_BUDGET
    return Batch([], Supply.MORE) if queue.free(1, lock=False) else _run_out(queue)


def lease(worker: User, job: Job, count: int, now: datetime | None = None) -> Batch:
    if closed := _closed_to(worker, job):
        return closed
    now = now or timezone.now()
    barred_because = job_barrier(worker, job)
    count = min(count, MAX_BATCH)
    if count > 0 and not (count := _affordable(job, count, now)):
        return _stop_for_budget(job, now)

    with transaction.atomic():
        # The lock keeps a person's two tabs from being handed the same task.
        standing = _locked_standing(worker, job)
        standing.job, standing.worker = job, worker
        if paused := _paused(standing):
            return paused
        queue = Queue(standing, barred_because, now)
        pace = Pace(queue)
        if count > 0 and not (count := pace.allows(count)):
            return TOO_FAST
        leases = _draw(queue, count) if standing.is_qualified else _draw_practice(queue, count)
        if leases:
            _hand_over(leases, now)
            pace.charge(leases)
            record_seen(worker, (lease.task.document_id for lease in leases))

    if leases:
        leases = screening.passed(job, leases)
        items = KINDS[job.template.kind].present(job, leases)
        if not standing.is_qualified:
            items = [item | {"practice": True} for item in items]
        return Batch(items, Supply.MORE)
    if not standing.is_qualified and not barred_because:
        return _after_practice(queue, count)
    batch = _run_out(queue)
    if batch.supply == Supply.FINISHED:
        review_stranded(job)
    return batch


def _locked_standing(worker: User, job: Job) -> Standing:
    if found := standings_of(job, [worker.pk], lock=True):
        return found[0]
    new = {"is_qualified": not job.qualification}
    return Standing.objects.select_for_update().get_or_create(new, job=job, worker=worker)[0]


@prepared
def _offer(worker: User, job: int) -> QuerySet[Job, Any]:
    """No row if the job is not theirs. Else, whether a pause in another job holds for it."""
    pauses = pauses_in(OuterRef("pool")).filter(worker=worker).exclude(job=job)
    jobs = Job.objects.offered_to(worker).filter(pk=job)
    return jobs.annotate(is_held_back=Exists(pauses)).values_list("is_held_back")


def _closed_to(worker: User, job: Job) -> Batch | None:
    if not (offer := _offer(worker, job.pk)):
        return Batch([], Supply.BARRED, "This job is not meant for you.")
    if job.dataset.has_expired:
        return Batch([], Supply.BARRED, "This job's data set has expired.")
    if any(offer) and job.pauses_workers and worker.pk != job.owner_id:
        return WORKER_PAUSED
    return Batch([], Supply.PAUSED, "This job is paused.") if job.is_paused else None


def _paused(standing: Standing) -> Batch | None:
    if standing.pause_reason == Alert.Kind.QUALIFICATION:
        return Batch([], Supply.PAUSED, "You did not pass this job's qualification round.")
    if standing.is_paused:
        return WORKER_PAUSED
    return None


def _run_out(queue: Queue) -> Batch:
    if queue.has_any():
        return Batch([], Supply.HELD)
    if queue.barred_because and not own_tasks(queue.worker, queue.job).exists():
        return Batch([], Supply.BARRED, queue.barred_because)
    return Batch([], Supply.FINISHED)


def _affordable(job: Job, count: int, now: datetime) -> int:
    """How many of `count` more answers the budget covers at worst, after those already in hand."""
    # A crowd is paid by the batch, and gets no more batches than the budget covers.
    if job.budget is None or job.pool is None or job.is_outside:
        return count
    left = job.budget - Progress.objects.get(job=job).spent
    if not (price := pay_for(job, 1, most_milliseconds(job))):
        return count if left > 0 else 0
    return max(0, min(count, int(left / price) - Place.objects.held(job, now).count()))


def _stop_for_budget(job: Job, now: datetime) -> Batch:
    if Place.objects.held(job, now).exists():
        return Batch([], Supply.HELD)
    with open_books(job, now) as books:
        if not books.progress.open:
            return Batch([], Supply.FINISHED)
        books.alert(Alert.Kind.BUDGET, "The budget is spent. Raise it to let work go on.")
    return OUT_OF_BUDGET


def _draw(queue: Queue, count: int) -> list[Lease]:
    """Unsaved leases on the next free places, with the worker's share of tests mixed in."""
    job, kind = queue.job, KINDS[queue.job.template.kind]
    queue.raise_floors()
    places = queue.free(count)
    is_tested = bool(places and job.pool_id and kind.is_voted and not queue.barred_because)
    tests = gold.tests_among(len(places), queue.standing) if is_tested else 0
    golden = _gold_places(queue, tests)
    places = places[: count - len(golden)] + golden
    gold.chance.shuffle(places)

    leases = [_lease_on(place, queue) for place in places]
    # A second opinion or an audit is worth most when it is typed blind.
    first = (x for x in leases if x.place.lane != Place.Lane.AGAIN and not x.task.is_audit)
    kind.suggest(job, list(first))
    # Suggestions may be scarce later, so a strong suspicion is settled with those at hand.
    is_suspected = is_tested and queue.standing.failed_lately >= gold.SUSPECTED
    gold.plant(job, leases, len(leases) if is_suspected else tests)
    return leases


def _draw_practice(queue: Queue, count: int) -> list[Lease]:
    if queue.barred_because:
        return []
    due = queue.job.qualification - queue.standing.answers - _practice_in_hand(queue).count()
    leases = [_lease_on(place, queue) for place in _gold_places(queue, min(count, due))]
    for lease in leases:
        lease.is_practice = True
    KINDS[queue.job.template.kind].suggest(queue.job, leases)
    return leases


def _practice_in_hand(queue: Queue) -> QuerySet[Place]:
    mine = Lease.objects.filter(pk=OuterRef("holder"), worker=queue.worker)
    return Place.objects.held(queue.job, queue.now).filter(Exists(mine))


def _after_practice(queue: Queue, count: int) -> Batch:
    """With nothing left to practise on, the round is judged on what was answered."""
    if count <= 0 or _practice_in_hand(queue).exists():
        return Batch([], Supply.HELD)
    with open_books(queue.job, queue.now) as books:
        books.load([queue.worker.pk])
        end_qualification(books, books.standings[queue.worker.pk])
    return lease(queue.worker, queue.job, count, queue.now)


def _gold_places(queue: Queue, count: int) -> list[Place]:
    """Unsaved places on gold whose crop this person has met in no job."""
    if count <= 0:
        return []
    job = queue.job
    chosen = _unmet_gold(queue.worker, job, queue.now, most=count, is_outside=job.is_outside)
    return [Place(job=job, task=task, lane=Place.Lane.GOLD) for task in chosen]


@prepared
def _unmet_gold(
    worker: User, job: Job, now: datetime, *, most: int, is_outside: bool
) -> QuerySet[Task]:
    theirs = Answer.objects.filter(task=OuterRef("pk"), worker=worker)
    answered = Task.objects.filter(Exists(theirs), crop=OuterRef("crop"))
    leased = Lease.objects.filter(task=OuterRef("pk"), worker=worker)
    tasks = Task.objects.filter(
        ~Exists(answered),
        ~Exists(leased.filter(Q(is_skipped=True) | Q(place__free_at__gt=now))),
        gold__job=job,
        gold__is_suspect=False,
        crop__label__is_gold=True,
        crop__is_retired=False,
    )
    if is_outside:
        tasks = tasks.filter(~screening.IS_HELD_BACK)
    return tasks.select_related("crop__label").order_by("gold")[:most]


def _lease_on(place: Place, queue: Queue) -> Lease:
    return Lease(task=place.task, place=place, worker_id=queue.worker.pk, leased_at=queue.now)


def _hand_over(leases: Sequence[Lease], now: datetime) -> None:
    places = [lease.place for lease in leases]
    for place, holder in zip(places, leases, strict=True):
        place.holder, place.free_at = holder.pk, now + LEASE_TIME
    update_rows([place for place in places if place.pk], ["holder", "free_at"])
    Place.objects.bulk_create([place for place in places if not place.pk])
    for lease in leases:
        lease.place_id = lease.place.pk  # A place on gold has only now been given its id.
    insert_rows(leases)


@prepared
def _leased_places(worker: User, leases: Sequence[UUID], *, lock: bool) -> QuerySet[Place]:
    own = Lease.objects.filter(pk__in=leases, worker=worker).values("place")
    places = Place.objects.filter(pk__in=own)
    return places.select_for_update(skip_locked=True) if lock else places


def _held_places(
    worker: User, job: Job, leases: Sequence[UUID], *, lock: bool = True
) -> list[Place]:
    """The places still held under these leases. One that a submit is filling is passed over."""
    places, holders = _leased_places(worker, leases, lock=lock), set(leases)
    return [p for p in places if p.job_id == job.pk and p.is_wanted and p.holder in holders]


def renew(worker: User, job: Job, leases: Sequence[UUID]) -> list[UUID]:
    """Extend leases, and return those still held. The browser must drop the others."""
    if not leases or _closed_to(worker, job):
        return []
    if any(standing.is_paused for standing in standings_of(job, [worker.pk])):
        return []
    places = _held_places(worker, job, leases, lock=False)
    if job_barrier(worker, job):
        own = own_tasks(worker, job).filter(pk__in=[place.task_id for place in places])
        allowed = set(own.values_list("pk", flat=True))
        places = [place for place in places if place.task_id in allowed]
    until = timezone.now() + LEASE_TIME
    if any(place.free_at < until - RENEW_EVERY for place in places):
        with transaction.atomic():
            places = _held_places(worker, job, _holders(places))
            Place.objects.filter(pk__in=[place.pk for place in places]).update(free_at=until)
    return _holders(places)


def _holders(places: Sequence[Place]) -> list[UUID]:
    return [place.holder for place in places if place.holder]


@transaction.atomic
def release(worker: User, job: Job, leases: Sequence[UUID], *, skip: bool = False) -> None:
    """Give leases back unanswered. A skipped task is not shown to this person again."""
    if not leases:
        return
    held = [place.pk for place in _held_places(worker, job, leases)]
    Place.objects.filter(pk__in=held).update(holder=None, free_at=LONG_AGO)
    if skip:
        Lease.objects.filter(pk__in=leases, worker=worker).update(is_skipped=True)

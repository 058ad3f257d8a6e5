"""Who may be shown a job's tasks. Asked again on every lease and renewal."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import barrier
from dropturk.base.prepared import prepared
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, Job, Lease, Place, Standing, Task
from dropturk.jobs.models.answers import TURN
from dropturk.quality.workers import WINDOW, Concern

# A pool of this many is taken never to run out of people.
CROWD = 100
FLOORS_EVERY = 100  # answers


def job_barrier(worker: User, job: Job) -> str | None:
    """Why this person may not see all of the job's tasks, or None when they may."""
    if job.pool is None and not Dataset.objects.given_to(worker).contains(job.dataset):
        return "This data set has not been given to you."
    return barrier(job.dataset.privacy, user=worker, pool=job.pool)


def own_tasks(worker: User, job: Job) -> QuerySet[Task]:
    """Whoever uploaded a document may label it, whatever its class."""
    own = Document.objects.filter(dataset__jobs=job, uploader=worker)
    return Task.objects.filter(Q(crop__document__in=own) | Q(page__document__in=own), job=job)


def pauses_in(pool: Pool | OuterRef) -> QuerySet[Standing]:
    """Pauses for doing harm. Until it is undone, each holds in all of the pool's jobs."""
    return Standing.objects.filter(job__pool=pool, pause_reason__in=[*map(str, Concern)])


class Queue:
    """The places one person could fill, in the order they are handed out."""

    LANES = (Place.Lane.AGAIN, Place.Lane.FIRST)

    def __init__(self, standing: Standing, barred_because: str | None, now: datetime) -> None:
        self.standing, self.barred_because, self.now = standing, barred_because, now
        self.job, self.worker = standing.job, standing.worker

    def has_any(self) -> bool:
        """Whether anything is left for them, now or once somebody's lease runs out."""
        return any(self._first(lane) for lane in self.LANES)

    def free(self, count: int, *, lock: bool = True) -> list[Place]:
        """Places that nobody holds, each on another task."""
        kind = KINDS[self.job.template.kind]
        subject = "task__crop" if kind.is_voted else "task__page"
        # Second opinions come with no suggestion, so they cannot show who accepts them all.
        is_untried = kind.suggests(self.job.template) and self.standing.answers < WINDOW
        chosen: dict[int, Place] = {}
        for lane in reversed(self.LANES) if is_untried else self.LANES:
            if (missing := count - len(chosen)) > 0:
                places = _free_places(
                    self.job,
                    self.worker,
                    self.standing.floors.get(lane.name, 0),
                    self.now,
                    lane=lane,
                    own_only=bool(self.barred_because),
                    subject=subject,
                    most=missing * self.job.answers_at_first,
                    lock=lock,
                )
                for place in places:
                    chosen.setdefault(place.task_id, place)
        return list(chosen.values())[:count]

    def raise_floors(self) -> None:
        """Note where their queue starts, or a fast worker would walk past ever more of their own.

        Places are made under the job's lock and never wanted twice, so none appears below a floor.
        """
        standing = self.standing
        if self.barred_because or standing.answers < standing.floors_due:
            return
        for lane in self.LANES:
            wanted = self.job.places.filter(lane=lane, is_wanted=True)
            if last := wanted.order_by(TURN).values_list("pk", flat=True).last():
                standing.floors[lane.name] = self._first(lane) or last + 1
        standing.floors_due = standing.answers + FLOORS_EVERY
        standing.save(update_fields=["floors", "floors_due"])

    def _first(self, lane: Place.Lane) -> int | None:
        floor, own_only = self.standing.floors.get(lane.name, 0), bool(self.barred_because)
        found = _first_unmet(self.job, self.worker, floor, lane=lane, own_only=own_only)
        return found[0] if found else None


def _unmet(
    job: Job, worker: User, floor: int, lane: int, own_only: bool, or_leased: Q
) -> QuerySet[Place]:
    mine = {"task": OuterRef("task"), "worker": worker}
    places = Place.objects.filter(
        ~Exists(Answer.objects.filter(**mine)),
        ~Exists(Lease.objects.filter(Q(is_skipped=True) | or_leased, **mine)),
        job=job,
        lane=lane,
        is_wanted=True,
    )
    places = places.alias(turn=TURN).filter(turn__gte=floor).order_by("turn")
    return places.filter(task__in=own_tasks(worker, job)) if own_only else places


@prepared
def _first_unmet(
    job: Job, worker: User, floor: int, *, lane: int, own_only: bool
) -> QuerySet[Place, int]:
    return _unmet(job, worker, floor, lane, own_only, Q()).values_list("pk", flat=True)[:1]


@prepared
def _free_places(
    job: Job,
    worker: User,
    floor: int,
    now: datetime,
    *,
    lane: int,
    own_only: bool,
    subject: str,
    most: int,
    lock: bool,
) -> QuerySet[Place]:
    in_hand = Q(place__free_at__gt=now, place__holder=F("pk"))
    places = _unmet(job, worker, floor, lane, own_only, in_hand).filter(free_at__lte=now)
    if lock:
        places = places.select_for_update(skip_locked=True, of=["self"])
    return places.select_related(subject)[:most]


@prepared
def _unpaused_members(job: Job, pool: Pool, owner: int, *, heeds_others: bool) -> QuerySet[User]:
    paused = Standing.objects.filter(job=job, paused_at__isnull=False)
    members = User.objects.filter(pools=pool).exclude(pk__in=paused.values("worker"))
    if heeds_others:
        members = members.exclude(pk__in=pauses_in(pool).exclude(worker=owner).values("worker"))
    return members.order_by("pk")[:CROWD]


class Workforce:
    """Who may answer a job now. The members are looked at one by one, and only when asked about."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._is_cleared: dict[int, bool] = {}

    @cached_property
    def _members(self) -> list[User]:
        job = self.job
        if job.pool is None:
            return [job.owner]
        return _unpaused_members(job, job.pool, job.owner_id, heeds_others=job.pauses_workers)

    @property
    def is_endless(self) -> bool:
        """Whether someone new can be counted on to come."""
        return self.job.is_outside or len(self._members) == CROWD

    def cleared(self, besides: Collection[int] = ()) -> Iterator[User]:
        for member in self._members:
            if member.pk not in besides:
                if member.pk not in self._is_cleared:
                    self._is_cleared[member.pk] = self._may_answer(member)
                if self._is_cleared[member.pk]:
                    yield member

    def has_someone_besides(self, met: Collection[int]) -> bool:
        """With nobody at all, as just after a new NDA, work waits for whoever comes."""
        return self.is_endless or any(self.cleared(met)) or not any(self.cleared())

    def _may_answer(self, member: User) -> bool:
        return self.job.pool is None or job_barrier(member, self.job) is None

"""Who may be shown a job's tasks. Asked again on every lease and renewal."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dropturk.accounts.models import User
from dropturk.accounts.privacy import barrier
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, Job, Lease, Place, Standing, Task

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
    own = Document.objects.filter(dataset=job.dataset_id, uploader=worker)
    return job.tasks.filter(Q(crop__document__in=own) | Q(page__document__in=own))


class Queue:
    """The places one person could fill, in the order they are handed out."""

    LANES = (Place.Lane.AGAIN, Place.Lane.FIRST)

    def __init__(self, standing: Standing, barred_because: str | None, now: datetime) -> None:
        self.standing, self.barred_because, self.now = standing, barred_because, now
        self.job, self.worker = standing.job, standing.worker
        self._mine = {"task": OuterRef("task"), "worker": self.worker}

    def has_any(self) -> bool:
        """Whether anything is left for them, now or once somebody's lease runs out."""
        return any(self._unmet(lane).exists() for lane in self.LANES)

    def free(self, count: int, *, lock: bool = True) -> list[Place]:
        """Places that nobody holds, each on another task."""
        in_hand = Q(place__free_at__gt=self.now, place__holder=F("pk"))
        subject = "task__crop" if KINDS[self.job.template.kind].is_voted else "task__page"
        chosen: dict[int, Place] = {}
        for lane in self.LANES:
            if (missing := count - len(chosen)) > 0:
                places = self._unmet(lane, in_hand).filter(free_at__lte=self.now)
                places = places.select_related(subject).order_by("pk")
                if lock:
                    places = places.select_for_update(skip_locked=True, of=["self"])
                for place in places[: missing * self.job.answers_at_first]:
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
            if last := wanted.order_by("pk").values_list("pk", flat=True).last():
                first = self._unmet(lane).order_by("pk").values_list("pk", flat=True).first()
                standing.floors[lane.name] = first or last + 1
        standing.floors_due = standing.answers + FLOORS_EVERY
        standing.save(update_fields=["floors", "floors_due"])

    def _unmet(self, lane: Place.Lane, or_leased: Q | None = None) -> QuerySet[Place]:
        passed = Q(is_skipped=True) | (or_leased or Q())
        places = Place.objects.filter(
            ~Exists(Answer.objects.filter(**self._mine)),
            ~Exists(Lease.objects.filter(passed, **self._mine)),
            job=self.job,
            lane=lane,
            is_wanted=True,
            pk__gte=self.standing.floors.get(lane.name, 0),
        )
        if self.barred_because:
            return places.filter(task__in=own_tasks(self.worker, self.job))
        return places


class Workforce:
    """Who may answer a job now. The members are looked at one by one, and only when asked about."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._is_cleared: dict[int, bool] = {}

    @cached_property
    def _members(self) -> list[User]:
        if self.job.pool is None:
            return [self.job.owner]
        paused = self.job.standings.filter(paused_at__isnull=False).values("worker")
        return list(self.job.pool.members.exclude(pk__in=paused).order_by("pk")[:CROWD])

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

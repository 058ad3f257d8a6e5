"""Who may be shown a job's tasks. Asked again on every lease and renewal."""

from collections.abc import Collection, Iterator
from functools import cached_property

from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Credentials, barrier
from dropturk.datasets.models import Dataset
from dropturk.jobs import queries
from dropturk.jobs.models import Job

# A pool of this many is taken never to run out of people.
LARGE_POOL = 100


def job_barrier(worker: User, job: Job, credentials: Credentials | None = None) -> str | None:
    """Why this person may not see all of the job's tasks, or None when they may.

    `credentials` are for a caller that has just fetched them.
    """
    if job.pool is None and not Dataset.objects.given_to(worker).contains(job.dataset):
        return "This data set has not been given to you."
    if credentials is None:
        [(_, *has)] = queries.credentials([worker.pk], job.pool_id or 0, timezone.now())
        credentials = Credentials(*has)
    return barrier(job.dataset.privacy, user=worker, pool=job.pool, credentials=credentials)


def job_for_exchange(worker: User, pk: int) -> Job | None:
    """The job, if it is offered to this person or they may still have answers to hand in."""
    if begun := queries.job_begun_by(worker, pk):
        return begun[0]
    return Job.objects.offered_to(worker).select_related(*queries.JOB_DETAILS).filter(pk=pk).first()


def unpaused_members(job: Job, most: int | None = None) -> list[User]:
    if job.pool is None:
        return [job.owner]
    pool_wide = job.pauses_workers
    return queries.unpaused_members(job, job.pool, job.owner_id, pool_wide=pool_wide, most=most)


def ready_members(job: Job) -> list[User]:
    """All who could answer it now, in two queries however many there are."""
    members = {member.pk: member for member in unpaused_members(job)}
    rows = queries.credentials(members.keys(), job.pool_id or 0, timezone.now())
    credentials = {members[pk]: Credentials(*has) for pk, *has in rows}
    return [member for member, has in credentials.items() if not job_barrier(member, job, has)]


class Workforce:
    """Who may answer a job now. The members are looked at one by one, and only when asked about."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._is_cleared: dict[int, bool] = {}

    @cached_property
    def _members(self) -> list[User]:
        return unpaused_members(self.job, LARGE_POOL)

    @property
    def is_endless(self) -> bool:
        """Whether someone new can be counted on to come."""
        return self.job.is_outside or len(self._members) == LARGE_POOL

    def cleared(self, besides: Collection[int] = ()) -> Iterator[User]:
        for member in self._members:
            if member.pk not in besides:
                if member.pk not in self._is_cleared:
                    self._is_cleared[member.pk] = self._may_answer(member)
                if self._is_cleared[member.pk]:
                    yield member

    def has_someone_besides(self, workers: Collection[int]) -> bool:
        """With nobody at all, as just after a new NDA, work waits for whoever comes."""
        return self.is_endless or any(self.cleared(workers)) or not any(self.cleared())

    def _may_answer(self, member: User) -> bool:
        return self.job.pool is None or job_barrier(member, self.job) is None

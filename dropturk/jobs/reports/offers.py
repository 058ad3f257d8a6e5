"""What each job has for one person now. Home, Work and notifications all ask here."""

from dataclasses import dataclass

from dropturk.accounts.models import User
from dropturk.jobs.dispatch import Batch, Supply, outlook
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Kind
from dropturk.jobs.models import Job, Task
from dropturk.jobs.models.jobs import JobQuerySet
from dropturk.jobs.queries import JOB_DETAILS
from dropturk.jobs.reports.stages import unfinished


@dataclass(frozen=True, slots=True)
class Offer:
    job: Job
    supply: Supply
    reason: str

    @property
    def kind(self) -> Kind:
        return KINDS[self.job.template.kind]

    @property
    def unit(self) -> str:
        return self.kind.unit_in(self.job.dataset)

    @property
    def left(self) -> int:
        """Tasks that went to review for want of people are still there for whoever comes."""
        totals = self.job.progress
        stranded = self.job.tasks.filter(state=Task.State.REVIEW, is_stranded=True)
        return totals.open + (stranded.count() if totals.in_review else 0)


def offers_to(worker: User) -> list[Offer]:
    """Most urgent first, and those with no work for them last."""
    offers = [_offer(worker, job) for job in _jobs_of(worker).listed()]
    return sorted(offers, key=lambda offer: offer.supply not in (Supply.MORE, Supply.HELD))


def jobs_with_work_for(worker: User) -> list[Job]:
    jobs = unfinished(_jobs_of(worker)).filter(is_paused=False)
    return [job for job in jobs if outlook(worker, job).supply == Supply.MORE]


def _jobs_of(worker: User) -> JobQuerySet:
    return Job.objects.offered_to(worker).select_related(*JOB_DETAILS).order_by("-priority", "pk")


def _offer(worker: User, job: Job) -> Offer:
    is_done = job.progress.done == job.progress.tasks
    found = Batch([], Supply.FINISHED) if is_done else outlook(worker, job)
    return Offer(job, found.supply, found.message)

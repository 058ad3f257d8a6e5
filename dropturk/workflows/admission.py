"""What a pool is sent, which decides who may let people into it."""

from django.db.models import F

from dropturk.accounts.models import Pool, User
from dropturk.datasets.models import Dataset
from dropturk.scans.models import DonationProgramme


def has_hidden_work(manager: User, pool: Pool) -> bool:
    """Whether a new member could be shown something that this manager may not see."""
    unfinished = pool.jobs.filter(progress__done__lt=F("progress__tasks"))
    in_jobs = Dataset.objects.filter(pk__in=unfinished.values("dataset"))
    # A donation programme counts even while it is empty, since donations reach the pool unasked.
    programmes = DonationProgramme.objects.filter(pool=pool).exclude(
        dataset__in=Dataset.objects.expired()
    )
    return (
        in_jobs.partly_hidden_from(manager).exists()
        or programmes.exclude(dataset__in=Dataset.objects.readable_by(manager)).exists()
    )

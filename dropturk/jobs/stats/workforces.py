"""Who could do a job on a data set, and why the others cannot."""

from dataclasses import dataclass

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import barrier, cleared_members
from dropturk.datasets.models import Dataset, Document


@dataclass(frozen=True, slots=True)
class Workforce:
    """A pool, or with no pool the manager alone."""

    pool: Pool | None
    barred_because: str | None
    members: int = 0
    # Those whom the data's class lets in at this moment.
    ready: int = 0


def workforces(manager: User, dataset: Dataset) -> list[Workforce]:
    """Every workforce, the most suitable first and the barred ones last."""
    options = [workforce(pool, dataset) for pool in Pool.objects.order_by("name")]
    options.append(alone(manager, dataset))
    return sorted(options, key=lambda o: (bool(o.barred_because), -o.ready))


def workforce(pool: Pool, dataset: Dataset) -> Workforce:
    reason = barrier(dataset.privacy, pool=pool)
    if reason or pool.is_outside:
        return Workforce(pool, reason)
    ready = cleared_members(dataset.privacy, pool)
    return Workforce(pool, None, pool.members.count(), ready.count())


def alone(manager: User, dataset: Dataset) -> Workforce:
    sees_some = Document.objects.visible_to(manager).filter(dataset=dataset).exists()
    reason = None if sees_some else barrier(dataset.privacy, user=manager)
    return Workforce(None, reason, members=1, ready=0 if reason else 1)

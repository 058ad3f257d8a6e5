"""Who gets which task: the queue, leases, the pace limit and screening."""

from dropturk.jobs.dispatch.leasing import LEASE_TIME, lease, outlook
from dropturk.jobs.dispatch.renewing import reclaim, release, renew, retake
from dropturk.jobs.dispatch.screening import holds_in
from dropturk.jobs.dispatch.supply import Batch, Supply, access_to

__all__ = [
    "LEASE_TIME",
    "Batch",
    "Supply",
    "access_to",
    "holds_in",
    "lease",
    "outlook",
    "reclaim",
    "release",
    "renew",
    "retake",
]

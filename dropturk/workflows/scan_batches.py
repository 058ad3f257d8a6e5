"""Deleting a batch of scans, with the donations made of them."""

from dropturk.accounts.models import User
from dropturk.scans import batches
from dropturk.scans.models import ScanBatch
from dropturk.workflows.retention import delete_scan


def delete_batch(actor: User, batch: ScanBatch) -> None:
    """Each scan goes in a transaction of its own, so that no other writer waits for long."""
    batches.stop_unpacking(actor, batch)
    while scan := batch.scans.first():
        delete_scan(actor, scan)
    batches.erase(actor, batch)

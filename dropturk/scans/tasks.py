from celery import shared_task

from dropturk.base.work import perform
from dropturk.registry.serving import shadow_model
from dropturk.scans import batches, donating, field_values, reading, returning
from dropturk.scans.models import Donation, Scan, ScanZip


@shared_task
def read_scan(scan_id: int) -> None:
    def read(scan: Scan) -> None:
        is_new = not scan.pdf
        reading.read(scan)
        if is_new and shadow_model():
            shadow_read.delay(scan_id)  # If this is lost, a statistic has one scan fewer.

    perform(Scan, scan_id, read)


@shared_task
def unpack_zip(zip_id: int) -> None:
    perform(ScanZip, zip_id, batches.unpack)


@shared_task
def renew_old_scans() -> None:
    reading.renew_old_scans()


@shared_task
def shadow_read(scan_id: int) -> None:
    for scan in Scan.objects.filter(pk=scan_id):
        reading.read_in_shadow(scan)


@shared_task
def copy_donation(donation_id: int) -> None:
    def copy(donation: Donation) -> None:
        donating.copy(donation)
        field_values.share_with_donation(donation.scan)

    perform(Donation, donation_id, copy)


@shared_task
def return_labels() -> None:
    returning.return_labels()


SCHEDULE = {return_labels: 15, renew_old_scans: 60}

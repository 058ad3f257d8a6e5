"""What a page asks before it erases something. Each question says how much will go."""

from django.template.defaultfilters import pluralize

from dropturk.datasets.models import Label
from dropturk.scans.models import Donation, Scan, ScanBatch


def before_withdrawing(donation: Donation) -> str:
    return (
        f"Withdraw the donation? This erases the donated {_size_of(donation)}, with their answers "
        "and any export that holds them. You keep the scan."
    )


def before_deleting(scan: Scan, donation: Donation | None) -> str:
    pages = f", its {_counted(scan.page_count, 'page')}" if scan.page_count else ""
    donated = f" So do the donated {_size_of(donation)}." if donation else ""
    return f"Delete this scan? The file{pages} and all that was made from it go for good.{donated}"


def before_deleting_batch(batch: ScanBatch) -> str:
    count = Donation.objects.filter(scan__batch=batch).count()
    donated = f" That withdraws {_counted(count, 'donation')} too." if count else ""
    return f"Delete this batch and its {_counted(batch.scan_count, 'scan')} for good?{donated}"


def _size_of(donation: Donation) -> str:
    document = donation.document
    pages, words = _counted(document.page_count, "page"), _counted(document.crops.count(), "word")
    labels = _counted(Label.objects.filter(crop__document=document).count(), "label")
    return f"{pages}, {words} and {labels}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"

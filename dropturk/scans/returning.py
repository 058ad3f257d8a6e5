"""Putting the labels of donated words into their scans, and taking out those that are gone."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from dropturk.datasets.models import Dataset, Flag, Label
from dropturk.jobs.outcomes import Difference
from dropturk.scans.actions import revising
from dropturk.scans.models import Donation, DonationProgramme, ScanPage
from ocr_bridge.page import Point

# A label is stamped before its transaction commits, so look back a little.
LATE_LABELS = timedelta(minutes=2)


def return_labels() -> None:
    """Bring up to date each scan whose donated words have gained, changed or lost a label."""
    for programme in DonationProgramme.objects.all():
        now = timezone.now()
        _update(_donations_to(programme).filter(_has_changed(programme)))
        DonationProgramme.objects.filter(pk=programme.pk).update(returned_until=now)


def differences(dataset: Dataset) -> Iterator[Difference]:
    """Scans that the next round of `return_labels` will see to are left out."""
    for programme in DonationProgramme.objects.filter(dataset=dataset):
        for page, _ in _outdated_pages(_donations_to(programme).filter(~_has_changed(programme))):
            fault = f"page {page.number} does not show the labels of its donated words"
            yield Difference("scan", page.scan_id, fault)


def repair(dataset: Dataset) -> None:
    _update(Donation.objects.filter(document__dataset=dataset))


def set_labels(page: ScanPage, labels: dict[str, str]) -> None:
    with revising(page):
        page.labels = labels


def _donations_to(programme: DonationProgramme) -> QuerySet[Donation]:
    return Donation.objects.filter(document__dataset=programme.dataset_id)


def _has_changed(programme: DonationProgramme) -> Q:
    since = programme.returned_until - LATE_LABELS
    labelled = Label.objects.filter(labelled_at__gt=since).values("crop__document")
    return Q(document__in=labelled) | Q(document__label_lost_at__gt=since)


def _update(donations: QuerySet[Donation]) -> None:
    for page, labels in _outdated_pages(donations):
        set_labels(page, labels)


def _outdated_pages(donations: QuerySet[Donation]) -> Iterator[tuple[ScanPage, dict[str, str]]]:
    for donation in donations:
        for page in ScanPage.objects.filter(scan=donation.scan_id):
            if (labels := _labels_for(page, donation)) != page.labels:
                yield page, labels


def _labels_for(page: ScanPage, donation: Donation) -> dict[str, str]:
    """A word is known by its corners: editing the donated page renumbers crops and adds others."""
    standing = Label.objects.filter(
        crop__page__document=donation.document_id,
        crop__page__number=page.number,
        crop__is_retired=False,
        flag__in=["", Flag.BLANK],
    )
    texts = {
        _corners(quad or ()): text for quad, text in standing.values_list("crop__quad", "text")
    }
    words = ((str(n), _corners(word.quad)) for n, word in enumerate(page.model_words))
    return {position: texts[corners] for position, corners in words if corners in texts}


def _corners(quad: Iterable[Point]) -> frozenset[Point]:
    """In no order, since rotating a crop changes which comes first."""
    return frozenset((round(x, 1), round(y, 1)) for x, y in quad)

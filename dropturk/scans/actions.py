from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.files import erase_files, require_within_limit, storing
from dropturk.base.text import file_name, transcription
from dropturk.datasets.file_types import is_zip
from dropturk.registry.models import OcrModel
from dropturk.scans import audited
from dropturk.scans.models import Scan, ScanPage
from dropturk.scans.search import index_terms
from dropturk.training.rollout import require_on_offer


def require_owner(actor: User, scan: Scan) -> None:
    if scan.owner_id != actor.pk:
        raise PermissionDenied("This scan is somebody else's.")


def add_scan(actor: User, file: File, model: OcrModel | None = None) -> Scan:
    actor.require(Role.SCAN_USER)
    require_within_limit(file)
    if model:
        require_on_offer(model)
    if is_zip(file.name or ""):
        raise Refused("A zip holds many scans, so upload it as a batch.")
    scan = Scan(owner=actor, name=file_name(file.name or "scan"), model=model)
    with storing(scan.file, file):
        save_new(scan)
    return scan


def save_new(scan: Scan) -> None:
    """Call it in the transaction that stores the scan's file."""
    scan.save()
    record(scan.owner, audited.UPLOADED_SCAN, scan)
    scan.enqueue()


@transaction.atomic
def correct_word(actor: User, page: ScanPage, position: int, text: str) -> None:
    """Set what a word says. Empty text removes it."""
    _require_word(actor, page, position)
    with revising(page):
        if position in (page.typeset or ()):
            raise Refused("This word is real text in the PDF, so it cannot be corrected here.")
        page.corrections[str(position)] = transcription(text)
    record(actor, audited.CORRECTED_SCAN, page.scan, page=page.number, position=position)


@transaction.atomic
def restore_word(actor: User, page: ScanPage, position: int) -> None:
    """Take back the owner's correction, and bring the word back if others found it blank."""
    _require_word(actor, page, position)
    with revising(page):
        before = page.corrections.pop(str(position), None)
        if removed := page.removed_words.get(position):
            page.corrections[str(position)] = removed.text
    if page.corrections.get(str(position)) != before:
        place = {"page": page.number, "position": position}
        record(actor, audited.CORRECTED_SCAN, page.scan, **place, restored=True)


def _require_word(actor: User, page: ScanPage, position: int) -> None:
    require_owner(actor, page.scan)
    if not 0 <= position < len(page.words):
        raise Refused("This page has no such word.")


@contextmanager
def revising(page: ScanPage) -> Iterator[None]:
    """Save the block's changes to a page's words. Search sees them at once; the PDF follows."""
    with transaction.atomic():
        page.refresh_from_db(from_queryset=ScanPage.objects.select_for_update())
        before = page.all_words
        yield
        page.terms = index_terms(page.scan.owner_id, page.reading.words)
        page.save(update_fields=["labels", "corrections", "terms"])
        if page.all_words != before:
            page.scan.restart()


@transaction.atomic
def erase(actor: User, scan: Scan) -> None:
    """Call through `workflows.retention.delete_scan`, which first withdraws any donation."""
    require_owner(actor, scan)
    scan.refresh_from_db(from_queryset=Scan.objects.select_for_update())
    record(actor, audited.DELETED_SCAN, scan)
    erase_files([scan.file.name, scan.pdf.name, *scan.pages.values_list("image", flat=True)])
    scan.delete()

"""From a stored scan to its pages, fields and PDF. Repeating it redoes only what is missing."""

import tempfile
import time
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files.base import ContentFile, File
from django.db import transaction

from dropturk.base.files import erase_files, local_copy, storing
from dropturk.base.work import Status
from dropturk.registry.actions import record_shadow
from dropturk.registry.serving import model_for_scan, reader_for, shadow_model
from dropturk.scans import field_values
from dropturk.scans.models import PageLayout, Scan, ScanPage
from dropturk.scans.search import index_terms
from ocr_bridge import fields
from ocr_bridge.errors import BadFile
from ocr_bridge.pipeline.tools import new_cell, write_pdf

RENEWING_SECONDS = 10


def read(scan: Scan) -> None:
    with local_copy(scan.file) as path:
        if not scan.page_count or scan.pages.count() < scan.page_count:
            read_pages(scan, path)
        write_results(scan, path)


def read_in_shadow(scan: Scan) -> None:
    """Count how a shadow model would have differed. Nothing of its reading is kept."""
    if not (shadow := shadow_model()):
        return
    served = [page.page_with(page.model_words) for page in scan.pages.order_by("number")]
    with local_copy(scan.file) as path:
        pages = [found.page for found in reader_for(shadow).cut(path, crops=False)]
    record_shadow(shadow, served, pages)


def read_pages(scan: Scan, path: Path) -> None:
    model = model_for_scan(scan.pk, scan.model)
    first = scan.pages.count() + 1
    for found in reader_for(model).cut(path, first_page=first, crops=False, owner=scan.owner_id):
        page = ScanPage(
            scan=scan,
            number=found.page.number,
            width=found.page.width,
            height=found.page.height,
            rotation=found.page.rotation,
            words=msgspec.to_builtins(found.page.words),
            layout=msgspec.to_builtins(PageLayout(found.page.tables, found.page.unread)),
            terms=index_terms(scan.owner_id, found.page.words),
        )
        with storing(page.image, ContentFile(found.image)):
            Scan.objects.filter(pk=scan.pk).update(page_count=found.page_count, model=model)
            page.save()


def write_results(scan: Scan, path: Path) -> None:
    pages = list(scan.pages.order_by("number").defer("terms"))
    readings = [page.reading for page in pages]
    found = msgspec.to_builtins(fields.extract(readings, day_first=settings.DAY_FIRST))
    own_fields = field_values.find(scan, readings)
    replaced = scan.pdf.name
    with tempfile.TemporaryFile() as out:
        with new_cell() as cell:
            report = write_pdf(cell, path, [page.page_with(page.all_words) for page in pages], out)
        with storing(scan.pdf, File(out)):
            # A correction that came meanwhile took the claim away, and brings a newer PDF.
            unchanged = Scan.objects.filter(pk=scan.pk, claim=scan.claim, pdf=replaced)
            is_current = unchanged.update(
                pdf=scan.pdf.name, fields=found, notes=report.notes, **own_fields
            )
            erase_files([replaced if is_current else scan.pdf.name])
            for page, written in zip(pages, report.pages, strict=False):
                if list(written.visible) != (page.typeset or []):
                    ScanPage.objects.filter(pk=page.pk).update(typeset=written.visible)
    field_values.share_with_donation(scan)


def renew_old_scans() -> None:
    """Give some scans of version 0.1.0 today's PDF and index. They stay available meanwhile.

    That version left corrections out of some PDFs, broke signatures without a word, and indexed
    a hyphenated word only as its halves.
    """
    end = time.monotonic() + RENEWING_SECONDS
    old = Scan.objects.filter(notes__isnull=True, status=Status.DONE).exclude(file="")
    while time.monotonic() < end and (scan := old.order_by("pk").last()):
        for pk in scan.pages.values_list("pk", flat=True):
            with transaction.atomic():
                for page in ScanPage.objects.select_for_update().filter(pk=pk):
                    page.terms = index_terms(scan.owner_id, page.reading.words)
                    page.save(update_fields=["terms"])
        try:
            with local_copy(scan.file) as path:
                write_results(scan, path)
        except (BadFile, FileNotFoundError):
            old.filter(pk=scan.pk).update(notes=[])  # It keeps the PDF that it has.

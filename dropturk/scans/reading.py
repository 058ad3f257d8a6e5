"""From a stored scan to its pages, fields and PDF. Repeating it redoes only what is missing."""

from dataclasses import replace
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files.base import ContentFile

from dropturk.base.files import erase_files, local_copy, storing
from dropturk.registry.actions import record_shadow
from dropturk.registry.serving import model_for_scan, reader_for, shadow_model
from dropturk.scans.models import Scan, ScanPage
from dropturk.scans.search import index_terms
from ocr_bridge import fields, pipeline


def read(scan: Scan) -> None:
    with local_copy(scan.file) as path:
        if not scan.page_count or scan.pages.count() < scan.page_count:
            read_pages(scan, path)
        write_results(scan, path)


def read_in_shadow(scan: Scan) -> None:
    """Count how a shadow model would have differed. Nothing of its reading is kept."""
    if not (shadow := shadow_model()):
        return
    served = [
        replace(page.reading, words=tuple(page.model_words))
        for page in scan.pages.order_by("number")
    ]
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
            terms=index_terms(scan.owner_id, found.page.words),
        )
        with storing(page.image, ContentFile(found.image)):
            Scan.objects.filter(pk=scan.pk).update(page_count=found.page_count, model=model)
            page.save()


def write_results(scan: Scan, path: Path) -> None:
    pages = scan.readings()
    found = msgspec.to_builtins(fields.extract(pages, day_first=settings.DAY_FIRST))
    replaced = scan.pdf.name
    with storing(scan.pdf, ContentFile(pipeline.searchable_pdf(path, pages))):
        # A correction that came meanwhile took the claim away, and brings a newer PDF.
        is_current = Scan.objects.filter(pk=scan.pk, claim=scan.claim).update(
            pdf=scan.pdf.name, fields=found
        )
        erase_files([replaced if is_current else scan.pdf.name])

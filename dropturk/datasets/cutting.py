"""Turning a stored file into pages and crops. Every step can be cut off and taken up again."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.template.defaultfilters import pluralize

from dropturk.base.files import erase_files, local_copy, storing
from dropturk.base.text import file_name
from dropturk.datasets.actions import store_document
from dropturk.datasets.crops import crops_of, store_crops
from dropturk.datasets.file_types import members_of, skip_reason, summary
from dropturk.datasets.models import Document, Ink, Page, Repeat, Unit
from dropturk.datasets.ready_cut import is_one_line_of_ink, read_crops
from dropturk.datasets.splits import split_for_page
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model, reader_for
from ocr_bridge import pipeline
from ocr_bridge.formats.geometry import around
from ocr_bridge.page import Page as FoundPage
from ocr_bridge.page import Word
from ocr_bridge.pipeline.labels import strokes_reader


def cut(document: Document) -> None:
    if not document.file:
        return  # An archive, cut off just after it was unpacked.
    model = document.dataset.model or live_model()
    with local_copy(document.file) as path:
        if document.kind == Document.Kind.PAGES and is_one_line_of_ink(path):
            document.kind = Document.Kind.CROPS
            document.save(update_fields=["kind"])
        if document.kind == Document.Kind.PAGES:
            cut_pages(document, path, model)
        elif document.kind == Document.Kind.ARCHIVE:
            unpack_documents(document, path)
        else:
            read_crops(document, path, model)


def cut_pages(document: Document, path: Path, model: OcrModel) -> None:
    done = document.pages.count()
    if done and done == document.page_count:
        return
    owner, in_lines = (
        (document.dataset_id, document.uploader_id),
        document.dataset.unit == Unit.LINES,
    )
    with strokes_reader() as strokes_of:
        inkml = strokes_of(path)
    for found in reader_for(model).cut(path, first_page=done + 1, crops=not in_lines, owner=owner):
        boxes, images = list(found.page.words), list(found.crops)
        if in_lines:
            boxes = [joined(words) for words in found.page.lines]
            images = pipeline.cut_crops(found.image, [box.quad for box in boxes])
        with new_page(document, found.page, found.image) as page:
            Document.objects.filter(pk=document.pk).update(page_count=found.page_count)
            store_crops(crops_of(page, boxes, model), images)
            if inkml:
                Ink.objects.create(page=page, inkml=inkml)


def joined(words: list[Word]) -> Word:
    """A line as one box. It is right only if every word is."""
    confidence = round(math.prod(word.confidence for word in words), 4)
    return Word(" ".join(word.text for word in words), around(words), confidence, words[0].line)


@contextmanager
def new_page(document: Document, found: FoundPage, image: bytes) -> Iterator[Page]:
    """Store a page in one transaction with whatever the block adds to it."""
    page = Page(
        document=document,
        number=found.number,
        width=found.width,
        height=found.height,
        rotation=found.rotation,
        sha256=hashlib.sha256(image).hexdigest(),
    )
    with storing(page.image, ContentFile(image)):
        page.split = split_for_page(document, page.sha256)
        page.save()
        yield page


def unpack_documents(archive: Document, path: Path) -> None:
    files, skips = 0, []
    for member in members_of(path):
        reason = member.skipped or skip_reason(member.name)
        if reason or member.path is None:
            skips.append(f"{member.name}: {reason}")
            continue
        with member.path.open("rb") as content:
            file = File(content, member.name)
            owner = archive.uploader
            document, _ = store_document(
                owner, archive.dataset, file, Document.Kind.PAGES, owner, archive
            )
        if document.archive_id != archive.pk and document != archive:
            Repeat.objects.get_or_create(upload=archive, original=document)
        if document.name == file_name(member.name):
            files += 1
        else:
            skips.append(f"{member.name}: It is in the data set under another name.")
    # Its members are stored on their own now. A second copy would outlive their withdrawal.
    with transaction.atomic():
        message = summary(f"Unpacked {files:,} file{pluralize(files)}.", skips)
        Document.objects.filter(pk=archive.pk).update(file="", message=message)
        erase_files([archive.file.name])

"""Turning a stored file into pages and crops. Every step can be cut off and taken up again."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.template.defaultfilters import pluralize

from dropturk.base.files import erase_files, local_copy, storing
from dropturk.base.text import file_name
from dropturk.datasets.actions import store_document
from dropturk.datasets.crops import crops_of, store_crops
from dropturk.datasets.file_types import is_zip, members_of, skip_reason
from dropturk.datasets.models import Crop, Document, Page
from dropturk.datasets.splits import drawn_split, split_for_page
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model, reader_for
from ocr_bridge import pipeline
from ocr_bridge.errors import BadFile
from ocr_bridge.page import Page as FoundPage
from ocr_bridge.scripts import script_of

CROPS_AT_A_TIME = 500
MOST_SKIPS_LISTED = 50

NamedImage = tuple[str, bytes]


def cut(document: Document) -> None:
    if not document.file:
        return  # An archive, cut off just after it was unpacked.
    model = document.dataset.model or live_model()
    with local_copy(document.file) as path:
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
    owner = document.dataset_id, document.uploader_id
    for found in reader_for(model).cut(path, first_page=done + 1, owner=owner):
        with new_page(document, found.page, found.image) as page:
            Document.objects.filter(pk=document.pk).update(page_count=found.page_count)
            store_crops(crops_of(page, found.page.words, model), found.crops)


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
        if document.name == file_name(member.name):
            files += 1
        else:
            skips.append(f"{member.name}: It is in the data set under another name.")
    # Its members are stored on their own now. A second copy would outlive their withdrawal.
    with transaction.atomic():
        message = summary(f"Unpacked {files:,} file{pluralize(files)}.", skips)
        Document.objects.filter(pk=archive.pk).update(file="", message=message)
        erase_files([archive.file.name])


def read_crops(document: Document, path: Path, model: OcrModel) -> None:
    single = [pipeline.Member(document.name, path)]
    members = members_of(path) if is_zip(document.name) else single
    skips: list[str] = []
    cleaned, found = clean_members(members, skips), 0
    while batch := list(islice(cleaned, CROPS_AT_A_TIME)):
        found += len(batch)
        if new := not_yet_stored(document, batch):
            crops = ready_cut(document, new, model)
            with transaction.atomic():
                document.require_claim()
                store_crops(crops, [image for _, image in new])
    if not found:
        raise BadFile(summary("It holds no image.", skips))
    repeats = found - document.crops.count()
    headline = f"In the data set already: {repeats:,} of {found:,} images." if repeats > 0 else ""
    Document.objects.filter(pk=document.pk).update(message=summary(headline, skips))


def not_yet_stored(document: Document, batch: list[NamedImage]) -> list[NamedImage]:
    """A folder that has grown since its last import is a new file full of known crops."""
    namesakes = Crop.objects.filter(quad__isnull=True, name__in=[name for name, _ in batch])
    # The data set is compared here, or the database may read all of its crops for each batch.
    rows = namesakes.values_list("document__dataset", "name", "image__data")
    known = {(name, bytes(data)) for dataset, name, data in rows if dataset == document.dataset_id}
    return [each for each in batch if each not in known]


def ready_cut(document: Document, batch: list[NamedImage], model: OcrModel) -> list[Crop]:
    readings = reader_for(model).recognize([image for _, image in batch])
    return [
        Crop(
            document=document,
            name=name,
            split=drawn_split(hashlib.sha256(group_of(document, name) or image).hexdigest()),
            reading=reading.text,
            confidence=reading.confidence,
            read_by=model,
            script=script_of(reading.text),
        )
        for (name, image), reading in zip(batch, readings, strict=True)
    ]


def clean_members(members: Iterable[pipeline.Member], skips: list[str]) -> Iterator[NamedImage]:
    with pipeline.image_cleaner() as clean:
        for member in members:
            try:
                if member.path is None:
                    raise BadFile(member.skipped)
                yield file_name(member.name), clean(member.path)
            except BadFile as reason:
                skips.append(f"{member.name}: {reason}")


def group_of(document: Document, name: str) -> bytes:
    """Its folder alone, so that a writer has the same side in every data set."""
    is_grouped = document.kind == Document.Kind.GROUPED_CROPS
    return PurePosixPath(name).parent.name.encode() if is_grouped else b""


def summary(headline: str, skips: list[str]) -> str:
    lines = [headline, *(f"Skipped {file_name(skip)}" for skip in skips[:MOST_SKIPS_LISTED])]
    if len(skips) > MOST_SKIPS_LISTED:
        lines.append(f"Skipped {len(skips) - MOST_SKIPS_LISTED:,} more.")
    return "\n".join(filter(None, lines))

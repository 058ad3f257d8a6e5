"""Storing images of words or lines that came already cut, and so have no page."""

import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from PIL import Image

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.batches import batched
from dropturk.base.errors import Refused
from dropturk.base.text import file_name
from dropturk.datasets import audited, summaries
from dropturk.datasets.actions import require_steward, require_unexpired
from dropturk.datasets.crops import store_crops
from dropturk.datasets.file_types import is_zip, members_of, summary
from dropturk.datasets.models import Crop, Dataset, Document, Ink, Repeat, Unit
from dropturk.datasets.splits import drawn_split
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import reader_for
from ocr_bridge import imaging, pipeline
from ocr_bridge.errors import BadFile
from ocr_bridge.pipeline.labels import is_ink, strokes_reader
from ocr_bridge.scripts import script_of

CROPS_AT_A_TIME = 500
# Their rows are deleted in one transaction, which other writers wait for.
MOST_CUT_AGAIN = 2000
# In pixels. A taller image is a page, unless it is as wide as a word is.
TALLEST_CROP = 400
LOOKS_LIKE_PAGES = (
    "These look like whole pages, but each was taken as one crop. "
    "To mend that, choose “Cut as whole pages” on this document's page."
)


class Picture(NamedTuple):
    name: str
    image: bytes
    inkml: bytes


def is_one_line_of_ink(path: Path) -> bool:
    """Such a file is one crop however it was uploaded, so that its strokes stay with its label."""
    if not is_ink(path):
        return False
    return not imaging.has_several_lines(imaging.decode(pipeline.clean_image(path)))


def read_crops(document: Document, path: Path, model: OcrModel) -> None:
    members = members_of(path) if is_zip(document.name) else [pipeline.Member(document.name, path)]
    skips: list[str] = []
    known_from: Counter[int] = Counter()
    pictures, found, page_sized = _cleaned(members, skips), 0, 0
    for batch in batched(pictures, CROPS_AT_A_TIME):
        found += len(batch)
        page_sized += sum(_is_page_sized(picture.image) for picture in batch)
        if new := _not_yet_stored(document, batch, known_from):
            _store(document, new, model)
    if not found:
        raise BadFile(summary("It holds no image.", skips))
    del known_from[document.pk]  # Stored by a run that was cut off.
    for original in Document.objects.current().filter(pk__in=known_from):
        count = {"crops": known_from[original.pk]}
        Repeat.objects.update_or_create(upload=document, original=original, defaults=count)
    notes = [LOOKS_LIKE_PAGES] if page_sized > found / 2 else []
    if known_from:
        notes.append(f"In the data set already: {known_from.total():,} of {found:,} images.")
    Document.objects.filter(pk=document.pk).update(message=summary("\n".join(notes), skips))


@transaction.atomic
def cut_as_pages(actor: User, document: Document) -> None:
    """Mend an upload of pages that was sent as ready-cut crops."""
    if not Document.objects.own_uploads(actor).contains(document):
        require_steward(actor, document.dataset)
    # The lock that jobs take, so that none can start on these crops while they go.
    require_unexpired(Dataset.objects.select_for_update(no_key=True).get(pk=document.dataset_id))
    row = Document.objects.current().filter(pk=document.pk, due_at=None)
    kind = Document.Kind.ARCHIVE if is_zip(document.name) else Document.Kind.PAGES
    if not row.filter(kind__in=Document.READY_CUT).update(kind=kind):
        raise Refused("Only an upload of ready-cut crops that has been read can be cut as pages.")
    if document.crops.filter(Q(label__isnull=False) | Q(tasks__isnull=False)).exists():
        raise Refused(
            "Its crops are in a job or have labels. Withdraw it, and upload it again as pages."
        )
    if document.crops.count() > MOST_CUT_AGAIN:
        raise Refused(
            f"It has over {MOST_CUT_AGAIN:,} images. Withdraw it, and upload it again as pages."
        )
    document.crops.all().delete()
    summaries.forget([document.pk])
    document.repeats.all().delete()
    document.repeated_in.all().delete()
    record(actor, audited.CUT_AS_PAGES, document, dataset=document.dataset_id)
    document.restart()


def _cleaned(members: Iterable[pipeline.Member], skips: list[str]) -> Iterator[Picture]:
    with pipeline.image_cleaner() as clean, strokes_reader() as strokes_of:
        for member in members:
            try:
                if member.path is None:
                    raise BadFile(member.skipped)
                yield Picture(file_name(member.name), clean(member.path), strokes_of(member.path))
            except BadFile as reason:
                skips.append(f"{member.name}: {reason}")


def _not_yet_stored(
    document: Document, batch: list[Picture], known_from: Counter[int]
) -> list[Picture]:
    """A folder that has grown since its last import is a new file full of known crops."""
    namesakes = Crop.objects.filter(quad__isnull=True, name__in=[each.name for each in batch])
    # The data set is compared here, or the database may read all of its crops for each batch.
    columns = "document__dataset", "document__is_withdrawn", "document", "name", "image__data"
    stored = defaultdict(list)
    for dataset, is_withdrawn, holder, name, image in namesakes.values_list(*columns):
        if dataset == document.dataset_id and not is_withdrawn:
            stored[name].append((holder, bytes(image)))
    new = []
    for picture in batch:
        holders = (pk for pk, image in stored[picture.name] if _is_copy(image, picture.image))
        if holder := next(holders, None):
            known_from[holder] += 1
        else:
            new.append(picture)
    return new


def _is_copy(stored: bytes, image: bytes) -> bool:
    """The first release stored a PNG crop as the JPEG that `encode` makes by default."""
    is_older = stored[:4] != image[:4]
    return stored == (imaging.encode(imaging.decode(image)) if is_older else image)


def _store(document: Document, pictures: list[Picture], model: OcrModel) -> None:
    images = [picture.image for picture in pictures]
    crops = [
        Crop(
            document=document,
            name=picture.name,
            is_line=document.dataset.unit == Unit.LINES,
            split=drawn_split(hashlib.sha256(_drawn_by(document, picture)).hexdigest()),
            reading=reading.text,
            confidence=reading.confidence,
            read_by=model,
            script=script_of(reading.text),
        )
        for picture, reading in zip(pictures, reader_for(model).recognize(images), strict=True)
    ]
    with transaction.atomic():
        document.require_claim()
        store_crops(crops, images)
        Ink.objects.bulk_create(
            Ink(crop=crop, inkml=picture.inkml)
            for crop, picture in zip(crops, pictures, strict=True)
            if picture.inkml
        )


def _drawn_by(document: Document, picture: Picture) -> bytes:
    """What decides a crop's split, the same in every data set: its writer's folder, or its pixels.

    The pixels are taken in their default encoding, so that a crop keeps the side it drew when that
    was how all crops were stored.
    """
    is_grouped = document.kind == Document.Kind.GROUPED_CROPS
    if is_grouped and (folder := PurePosixPath(picture.name).parent.name):
        return folder.encode()
    is_png = picture.image.startswith(pipeline.PNG)
    return imaging.encode(imaging.decode(picture.image)) if is_png else picture.image


def _is_page_sized(image: bytes) -> bool:
    width, height = Image.open(io.BytesIO(image)).size
    return height > TALLEST_CROP and width < 2 * height

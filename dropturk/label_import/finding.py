"""Which crop or page a label names: by the number that an export gave it, or by its file's name."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet

from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.base.validators import LARGEST_ID
from dropturk.datasets.export_numbers import crop_number, id_in, number_in, page_number
from dropturk.datasets.models import Crop, Dataset, Document, Page
from ocr_bridge.formats import LabelledCrop, LabelledPage
from ocr_bridge.formats.names import IMAGE_SUFFIX, ImageIndex, NoSuchImage
from ocr_bridge.formats.records import ExportedFrom
from ocr_bridge.page import Box, box_of


@dataclass(frozen=True, slots=True)
class Target:
    """A crop's id or a page. `is_exported` means that the label came from our own export of it."""

    crop: int | None = None
    page: Page | None = None
    is_exported: bool = False


class Named(NamedTuple):
    """An uploaded image: a ready-cut crop, or else a document."""

    name: str
    pk: int
    is_crop: bool


class Exported(NamedTuple):
    """A crop as an export would describe it."""

    number: int
    # Its own name if it is ready-cut, and its document's.
    names: tuple[str, str]
    box: Box | None
    is_retired: bool


class Finder:
    def __init__(self, dataset: Dataset, documents: QuerySet[Document]) -> None:
        self._documents = documents
        paged = documents.filter(kind=Document.Kind.PAGES).values_list("name", "pk")
        ready_cut = Crop.objects.current().filter(document__in=documents, page=None)
        images = [
            *(Named(name, pk, False) for name, pk in paged),
            *(Named(name, pk, True) for name, pk in ready_cut.values_list("name", "pk")),
        ]
        self._index = ImageIndex((image.name, image) for image in images)
        self._exported: dict[int, Exported] = {}
        # Exports of the first release named their images by id alone.
        older = dataset.exports.exclude(file="").exclude(card__has_key="version")
        self._older_export = older.values_list("name", flat=True).first()
        # Their files outlive them, so the log is asked which data sets any such export held.
        made = Event.objects.filter(subject_type="export", action="exported")
        held = made.exclude(detail__has_key="version").values_list("detail__datasets", flat=True)
        self._older_sources = {pk for sources in held if dataset.pk in sources for pk in sources}
        self._had_older_export = bool(self._older_sources)
        self._older_sources.add(dataset.pk)

    def note_older_export(self, name: str) -> None:
        """The files that are being imported hold the card of such an export."""
        self._older_export = name

    def look_up(self, records: Sequence[LabelledCrop]) -> None:
        """Fetch the crops that these may have been exported from, before `find` is asked."""
        ids = {id_in(number_in(_stem(record.image), "word")) for record in records}
        ids |= {record.exported_from.id for record in records if record.exported_from}
        crops = Crop.objects.filter(
            pk__in=[pk for pk in ids if 0 < pk <= LARGEST_ID], document__in=self._documents
        )
        columns = "document__sha256", "document__name", "name", "page__number", "quad", "is_retired"
        self._exported = {
            pk: Exported(
                crop_number(pk, sha256, name, page or 1, quad),
                ((name or document).strip(), document.strip()),
                quad and box_of(quad),
                is_retired,
            )
            for pk, sha256, document, name, page, quad, is_retired in crops.values_list(
                "pk", *columns
            )
        }

    def find(self, record: LabelledCrop | LabelledPage, folder: Path) -> Target:
        """`folder` is where the label file lay. Raises `Refused` or `BadFile`."""
        if isinstance(record, LabelledPage):
            if page := self._exported_page(record):
                return Target(page=page, is_exported=True)
            return self._by_name(record.image, folder, record.number)
        if crop := self._exported_crop(record):
            return Target(crop, is_exported=True)
        if record.exported_from:
            return self._elsewhere(record, record.exported_from, folder)
        return self._by_name(record.image, folder)

    def _exported_page(self, record: LabelledPage) -> Page | None:
        pages = Page.objects.filter(document__in=self._documents).select_related("document")
        for name in _stem(record.image), record.id:
            number = number_in(name, "img")
            page = pages.filter(pk=id_in(number)).first() if id_in(number) else None
            if page and page_number(page.pk, page.document.sha256, page.number) == number:
                return page
        return None

    def _exported_crop(self, record: LabelledCrop) -> int | None:
        number, source = number_in(_stem(record.image), "word"), record.exported_from
        pk = source.id if source and not id_in(number) else id_in(number)
        if not (crop := self._exported.get(pk)):
            return None
        if not (crop.number == number if id_in(number) else source and _is_same(crop, source)):
            return None
        if crop.is_retired:
            raise Refused("its box has been removed or redrawn since the export")
        return pk

    def _elsewhere(self, record: LabelledCrop, source: ExportedFrom, folder: Path) -> Target:
        """A row exported from another data set, whose images or their originals are in this one."""
        found = set()
        with suppress(NoSuchImage):
            image = self._index.find(record.image, folder)
            # A name made of an id alone fits only an upload that has the export's folder too.
            number = number_in(_stem(record.image), "word")
            exported_path = f"{record.image.parent.name}/{record.image.name}"
            if not number or id_in(number) or image.name.endswith(exported_path):
                found.add(image)
        with suppress(NoSuchImage):
            if not source.box and (original := self._index.find(source.document)).is_crop:
                found.add(original)
        if len(found) > 1:
            raise Refused(f"it could be {' or '.join(sorted(image.name for image in found))}")
        if not found:
            raise Refused(f"the crop of {source.document} that it was exported from is not here")
        return _target(found.pop(), 1)

    def _by_name(self, image: Path, folder: Path, number: int = 1) -> Target:
        target = _target(self._index.find(image, folder), number)
        if self._older_export and self._could_be_an_id(_stem(image), target):
            raise Refused(
                f"{image.name} is the name of an upload, but the export “{self._older_export}” "
                "gave it to something else. If these labels came from that export, make a new one "
                "and use its files. If not, delete that export"
            )
        split = {"train", "test"}.intersection((folder / image).parts)
        if split and self._had_older_export and self._could_be_an_id(_stem(image), target):
            raise Refused(
                f"{image.name} is the name of an upload, but an export that has been deleted gave "
                "it to something else. If these labels came from that export, make a new one and "
                f"use its files. If not, give the folder “{split.pop()}” another name"
            )
        return target

    def _could_be_an_id(self, stem: str, target: Target) -> bool:
        among = {"document__dataset__in": self._older_sources}
        if (pk := number_in(stem, "word")) and pk != target.crop:
            return not id_in(pk) and Crop.objects.filter(pk=pk, **among).exists()
        if (pk := number_in(stem, "img")) and pk != (target.page and target.page.pk):
            return not id_in(pk) and Page.objects.filter(pk=pk, **among).exists()
        return False


def _target(image: Named, number: int) -> Target:
    if image.is_crop:
        return Target(image.pk)
    pages = Page.objects.select_related("document").filter(document=image.pk, number=number)
    if page := pages.first():
        return Target(page=page)
    raise Refused(f"{image.name} has no page {number} in the data set")


def _is_same(crop: Exported, source: ExportedFrom) -> bool:
    if crop.box and source.box:
        on_page = [max(edge, 0) for edge in crop.box]
        return source.document.strip() in crop.names and math.dist(on_page, source.box) <= 2
    return source.document.strip() in crop.names


def _stem(image: Path) -> str:
    return IMAGE_SUFFIX.sub("", image.name)

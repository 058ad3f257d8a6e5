"""An export's crops, pages and answers, read a batch at a time."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, IntegerField, Q, Value
from django.db.models.functions import Coalesce, NullIf

from dropturk.datasets.export_numbers import crop_number, page_number
from dropturk.datasets.layouts import regions_of
from dropturk.datasets.models import Crop, CropImage, Document, Flag, Ink, Origin, Page
from dropturk.exports.card import CardCounts
from dropturk.exports.models import Export
from dropturk.exports.own_names import OwnNames, converted
from dropturk.exports.selection import Selection
from dropturk.jobs.models import Answer as StoredAnswer
from ocr_bridge import page as ocr
from ocr_bridge.formats.answers import Answer
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.records import ExportCrop, ExportPage, page_stem

WORDS_AT_A_TIME = 1000
PAGES_AT_A_TIME = 20
LABEL = ("label__text", "label__flag", "label__origin", "label__confidence")
# In the order of `ExportCrop`. A crop with no label is there for the model's reading of it.
CROP_FIELDS = (
    "pk",
    Coalesce("label__text", "reading"),
    "split",
    Coalesce("label__flag", Value("")),
    Coalesce("label__confidence", "confidence"),
    Coalesce("label__origin", Value(Origin.MODEL.value)),
    Coalesce(NullIf("name", Value("")), "document__name"),
    Coalesce("page__number", 1, output_field=IntegerField()),
    "quad",
)
ANSWER_FIELDS = ("text", "flag", "task__crop", "lease__suggestion", "task__crop__document")
CROP_PLACE = ("document", "document__kind", "document__sha256", "name", "page", "is_line")


class Contents:
    """Each stream counts what it yields in `tally`, and reports to `progress` as it goes."""

    def __init__(
        self, export: Export, bundle: Bundle, progress: Callable[[int, int], None]
    ) -> None:
        self.export, self.bundle = export, bundle
        self.layout, self.filters, self.progress = export.layout, export.filters, progress
        self.chosen = Selection(export)
        self.done, self.total = 0, len(self.chosen)
        self.tally = CardCounts(left_out=Counter(self.chosen.left_out))
        # A row for each page: its file, document and number.
        self.sources: list[tuple[str, str, int]] = []
        inked = Ink.objects.filter(page__document__in=export.holdings.values("document"))
        self._pages_with_strokes = set(inked.values_list("page", flat=True))

    def crops(self) -> Iterator[ExportCrop]:
        for ids in self._batches(self.chosen.crops, WORDS_AT_A_TIME):
            batch = Crop.objects.filter(self.filters.wanted(), pk__in=ids).order_by("pk")
            images = self._images(ids)
            strokes = dict(Ink.objects.filter(crop__in=images).values_list("crop", "inkml"))
            for row in batch.values_list(*CROP_FIELDS, *CROP_PLACE):
                *fields, document, kind, sha256, name, page, is_line = row
                crop = ExportCrop(*fields)
                if reason := self.layout.refusal(crop):
                    self.tally.left_out[f"words {reason}"] += 1
                    continue
                if page:
                    crop.group = page_stem(page_number(page, sha256, crop.page))
                elif kind == Document.Kind.GROUPED_CROPS:
                    crop.group = PurePosixPath(crop.document).parent.name
                if images:
                    crop.number = crop_number(crop.id, sha256, name, crop.page, crop.quad)
                    crop.image, crop.suffix = self._image_file(images[crop.id])
                    if page:
                        self._add_strokes_of_page(page, crop.group)
                    elif crop.id in strokes:
                        self._add_strokes(crop.stem, strokes[crop.id])
                self.tally.add(crop.split, crop.origin, crop.flag, crop.confidence, is_line)
                self.tally.documents.add(document)
                yield crop

    def pages(self) -> Iterator[ExportPage]:
        trusted = ExpressionWrapper(self.filters.trusted() & Q(label__isnull=False), BooleanField())
        for ids in self._batches(self.chosen.pages, PAGES_AT_A_TIME):
            pages = Page.objects.select_related("document", "layout").in_bulk(ids)
            crops = Crop.objects.current().filter(page__in=ids).annotate(trusted=trusted)
            ordered = crops.order_by("page", "line", "position", "pk")
            rows = list(ordered.values("page", "quad", "line", "is_line", "trusted", *LABEL))
            for pk, boxes in groupby(rows, key=lambda row: row["page"]):
                if out := self._page(pages[pk], list(boxes)):
                    yield out

    def answers(self) -> Iterator[Answer]:
        for ids in self._batches(self.chosen.answers, WORDS_AT_A_TIME):
            batch = StoredAnswer.objects.filter(pk__in=ids).order_by("pk")
            rows = batch.values_list("task", "worker", "worker__is_simulated", *ANSWER_FIELDS)
            for task, worker, is_simulated, *said, document in rows:
                self.tally.answers += 1
                self.tally.documents.add(document)
                yield Answer(task, f"{'simulated' if is_simulated else 'worker'}_{worker}", *said)

    def _page(self, page: Page, boxes: list[Any]) -> ExportPage | None:
        """A blank box is dropped. Any other without trusted text becomes a region to ignore."""
        boxes = [box for box in boxes if not (box["trusted"] and box["label__flag"] == Flag.BLANK)]
        settled = all(
            box["trusted"] and box["label__flag"] in ("", Flag.UNREADABLE) for box in boxes
        )
        complete = page.is_complete and settled
        # Where the format holds crops too, a partial page's words are already among them.
        if not boxes or (not complete and self.layout.crops):
            return None
        if not complete and not self.filters.partial_pages:
            self.tally.left_out["partly labelled pages"] += 1
            return None
        words = []
        for box in boxes:
            text, flag, origin, confidence = (box[column] for column in LABEL)
            text = text if box["trusted"] else ""
            words.append(ocr.Word(text, box["quad"], confidence if text else 0, box["line"]))
            if text and not self.layout.crops:
                self.tally.add(page.split, origin, flag, confidence, box["is_line"])
        content = ocr.Page(page.width, page.height, tuple(words))
        number = page_number(page.pk, page.document.sha256, page.number)
        with page.image.open("rb") as file:
            out = ExportPage(number, content, *self._image_file(file.read()), page.split, complete)
        if self.layout.keeps_names:
            out.regions = regions_of(page)
            out.whole_lines = frozenset(box["line"] for box in boxes if box["is_line"])
            self._own_names.give(out, page)
        self._add_strokes_of_page(page.pk, out.stem)
        self.tally.pages[out.folder] += 1
        self.tally.documents.add(page.document_id)
        self.sources.append((out.name, page.document.name, page.number))
        return out

    @cached_property
    def _own_names(self) -> OwnNames:
        return OwnNames(Document.objects.current().filter(dataset__in=self.export.datasets.all()))

    def _add_strokes_of_page(self, page: int, stem: str) -> None:
        if page in self._pages_with_strokes:
            self._pages_with_strokes.remove(page)
            if ink := Ink.objects.filter(page=page).first():
                self._add_strokes(stem, ink.inkml)

    def _add_strokes(self, stem: str, inkml: bytes | memoryview) -> None:
        """In a folder of their own, since trainers take whatever lies beside the images."""
        self.bundle.add(f"strokes/{stem}.inkml", bytes(inkml))
        self.tally.strokes += 1

    def _images(self, ids: list[int]) -> dict[int, bytes]:
        if self.layout.is_table and not self.filters.images:
            return {}
        rows = CropImage.objects.filter(pk__in=ids).values_list("pk", "data")
        return {pk: bytes(data) for pk, data in rows}

    def _image_file(self, image: bytes) -> tuple[bytes, str]:
        """Stored images are PNG or JPEG, upright, with no metadata."""
        if image.startswith(b"\x89PNG"):
            return image, ".png"
        if not self.layout.needs_png:
            return image, ".jpg"
        return converted(image, "PNG"), ".png"

    def _batches(self, ids: "array[int]", size: int) -> Iterator[list[int]]:
        for start in range(0, len(ids), size):
            batch = ids[start : start + size].tolist()
            yield batch
            self.done += len(batch)
            self.progress(self.done, self.total)

"""Gathering the labels of an upload's files by the crop or page that each is about."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from django.db.models import QuerySet

from dropturk.base.errors import Refused
from dropturk.base.text import file_name, filed_transcription, transcription
from dropturk.datasets.models import Dataset, Document, Page, Unit
from dropturk.datasets.ready_cut import TALLEST_CROP
from dropturk.label_import.finding import Finder, Target
from dropturk.label_import.terms import Options, Report
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels, readers
from ocr_bridge.formats.names import is_image
from ocr_bridge.formats.records import is_partial
from ocr_bridge.page import Point, Word, quad_of, turned
from ocr_bridge.pipeline import Member
from ocr_bridge.pipeline.labels import label_reader

CROPS_AT_A_TIME = 500
# How far past the page's edge a box may reach, as a share of the page.
OVERHANG = 0.1
OLDER_CARD = re.compile(rb'(?!.*"version").*"estimated_accuracy"', re.DOTALL)
LARGEST_CARD = 2**16


class Matcher:
    """Boxes end up in the upright page's pixels."""

    def __init__(
        self, dataset: Dataset, documents: QuerySet[Document], options: Options, report: Report
    ) -> None:
        self.report, self.in_lines = report, dataset.unit == Unit.LINES
        self.crops: dict[int, LabelledCrop] = {}
        self.pages: dict[int, LabelledPage] = {}
        # The ids among those whose labels came from our own export of them.
        self.exported_crops: set[int] = set()
        self.exported_pages: set[int] = set()
        self._disputed: set[int] = set()
        self._finder = Finder(dataset, documents)
        # A model's reading may mark a character as unread. A label may not.
        self._spelt = transcription if options.model else filed_transcription

    def add_files(self, members: Iterable[Member], *, predictions: bool = False) -> None:
        """Every file is read before any is matched, since an export's card comes last."""
        files: list[tuple[Path, Labels]] = []
        with label_reader(predictions=predictions) as read:
            for member in members:
                path = Path(member.name)
                if path.name == "card.json" and member.path and _is_older_card(member.path):
                    self._finder.note_older_export(member.name)
                if is_image(path) or readers.is_companion(path):
                    continue
                try:
                    files.append((path, _labels_in(member, read)))
                except BadFile as error:
                    files.append((path, Labels(skipped=[str(error)])))
        # Transkribus exports each page as both PAGE and ALTO, and its PAGE tells more.
        for path, labels in sorted(files, key=lambda file: file[0].parent.name == "alto"):
            self._add_all(labels, path)
        if all(labels.is_companion for _, labels in files):
            self.report.problem("None of the files holds labels. Images go under Documents.")

    def _add_all(self, labels: Labels, file: Path) -> None:
        for reason in labels.skipped:
            self.report.problem(reason)
        if not (labels.crops or labels.pages or labels.skipped or labels.is_companion):
            self.report.problem(f"{file.name} holds no labels.")
        for start in range(0, len(labels.crops), CROPS_AT_A_TIME):
            self._finder.look_up(batch := labels.crops[start : start + CROPS_AT_A_TIME])
            self._add_each(batch, file.parent)
        self._add_each(labels.pages, file.parent)

    def _add_each(self, records: Iterable[LabelledCrop | LabelledPage], folder: Path) -> None:
        for record in records:
            try:
                self._add(record, self._finder.find(record, folder), folder)
            except (BadFile, Refused) as error:
                reason = str(error).removeprefix(f"{record.where}: ").removesuffix(".")
                self.report.problem(f"{record.where}: {reason}.")

    def _add(self, record: LabelledCrop | LabelledPage, target: Target, folder: Path) -> None:
        if isinstance(record, LabelledPage):
            if not target.page:
                raise Refused(
                    f"it has boxes, but {record.image.name} was uploaded as a ready-cut crop. "
                    "If it is a page, open its document and choose “Cut as whole pages”"
                )
            complete = record.complete and not is_partial(folder / record.image)
            self._add_page(target.page, replace(record, complete=complete), target.is_exported)
        elif target.page:
            self._add_page(target.page, _as_one_box(record, target.page), is_exported=False)
        elif target.crop:
            self._add_crop(target.crop, replace(record, text=self._spelt(record.text)))
            if target.is_exported:
                self.exported_crops.add(target.crop)

    def _add_crop(self, pk: int, record: LabelledCrop) -> None:
        if pk in self._disputed:
            raise Refused(f"{record.image.name} is given several texts, so none is taken")
        if (first := self.crops.setdefault(pk, record)).text != record.text:
            self._disputed.add(pk)
            del self.crops[pk]
            raise Refused(
                f"{record.image.name} has another text at {first.where}, so neither is taken"
            )

    def _add_page(self, page: Page, record: LabelledPage, is_exported: bool) -> None:
        if is_exported:
            # It shows the upright page, and marks every word that it lacks a label for as `###`.
            complete = record.complete and page.is_complete
            record = replace(record, complete=complete, marks_unreadable=False)
            record = record.fitted(page.width, page.height)
            _require_on_page(record, page.width, page.height)
        else:
            record = _upright(record.in_lines() if self.in_lines else record, page)
        boxes = tuple(replace(box, text=self._spelt(box.text)) for box in record.boxes)
        record = replace(record, boxes=boxes)
        if first := self.pages.get(page.pk):
            if first.words and _text(first) == _text(record):
                return
            raise Refused(f"{first.where} already labels {record.image.name}")
        if not boxes and not record.regions:
            raise Refused("it is empty, or has no boxes")
        self.pages[page.pk] = record
        if is_exported:
            self.exported_pages.add(page.pk)


def _labels_in(member: Member, read: Callable[[Path, str], Labels]) -> Labels:
    if member.path is None:
        raise BadFile(f"{member.name}: {member.skipped}")
    return read(member.path, file_name(Path(member.name).name))


def _is_older_card(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(OLDER_CARD.match(file.read(LARGEST_CARD)))


def _text(page: LabelledPage) -> str:
    return " ".join(word.text for word in page.words)


def _size_as_filed(page: Page) -> tuple[int, int]:
    return (page.height, page.width) if page.rotation % 180 else (page.width, page.height)


def _as_one_box(record: LabelledCrop, page: Page) -> LabelledPage:
    width, height = _size_as_filed(page)
    if height > TALLEST_CROP or page.document.page_count > 1:
        raise Refused(f"{record.image.name} is a whole page, so its text needs boxes")
    box = Word(record.text, quad_of(0, 0, width, height), record.confidence)
    return LabelledPage.of(record.image, [box], complete=False, where=record.where)


def _upright(record: LabelledPage, page: Page) -> LabelledPage:
    """Labels were made on the file as it lay, before the page was turned."""
    if record.size is None and page.document.name.lower().endswith(".pdf"):
        raise Refused("a PDF has no pixels of its own, so its labels must give the page's size")
    width, height = _size_as_filed(page)
    record = record.fitted(width, height)
    _require_on_page(record, width, height)

    def turn(point: Point) -> Point:
        return turned((point,) * 4, page.rotation, width, height)[0]

    return record.moved(turn) if page.rotation else record


def _require_on_page(record: LabelledPage, width: int, height: int) -> None:
    for x, y in (corner for box in record.boxes for corner in box.quad):
        if max(abs(x / width - 0.5), abs(y / height - 0.5)) > 0.5 + OVERHANG:
            raise Refused(f"a box reaches {x:g},{y:g}, but the image is {width} x {height}")

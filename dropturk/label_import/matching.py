"""Which crop or page each label in the files is about."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from django.db.models import QuerySet

from dropturk.base.errors import Refused
from dropturk.base.text import file_name, transcription
from dropturk.datasets.models import Crop, Document, Page
from dropturk.label_import.terms import Report
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels, readers
from ocr_bridge.formats.names import ImageIndex, is_image
from ocr_bridge.formats.records import is_partial
from ocr_bridge.page import Quad, Word, quad_of, turned
from ocr_bridge.pipeline import Member
from ocr_bridge.pipeline.labels import label_reader

# A "page" no taller than this is a word or a line that was uploaded as a document.
TALLEST_CROP = 400
# How far past the page's edge a box may reach, as a share of the page.
OVERHANG = 0.1


class Matcher:
    """Gathers labels by the id of their crop or page. Boxes end up in the upright page's pixels."""

    def __init__(self, documents: QuerySet[Document], report: Report) -> None:
        self.report = report
        self.crops: dict[int, LabelledCrop] = {}
        self.pages: dict[int, LabelledPage] = {}
        self._disputed: set[int] = set()
        paged = documents.filter(kind=Document.Kind.PAGES)
        ready_cut = Crop.objects.current().filter(document__in=documents, page=None)
        self._index = ImageIndex[tuple[type[Crop | Document], int]](
            [
                *((name, (Document, pk)) for name, pk in paged.values_list("name", "pk")),
                *((name, (Crop, pk)) for name, pk in ready_cut.values_list("name", "pk")),
            ]
        )

    def add_files(self, members: Iterable[Member]) -> None:
        with label_reader() as read:
            for member in members:
                path = Path(member.name)
                if is_image(path) or readers.is_companion(path):
                    continue
                try:
                    if member.path is None:
                        raise BadFile(f"{member.name}: {member.skipped}")
                    self._add_all(read(member.path, file_name(path.name)), path)
                except BadFile as error:
                    self.report.problem(error)

    def _add_all(self, labels: Labels, file: Path) -> None:
        for reason in labels.skipped:
            self.report.problem(reason)
        records: list[LabelledCrop | LabelledPage] = [*labels.crops, *labels.pages]
        if not records and not labels.skipped and not labels.is_companion:
            raise BadFile(f"{file.name} holds no labels.")
        for record in records:
            try:
                self._add(record, file.parent)
            except (BadFile, Refused) as error:
                reason = str(error).removeprefix(f"{record.where}: ").removesuffix(".")
                self.report.problem(f"{record.where}: {reason}.")

    def _add(self, record: LabelledCrop | LabelledPage, folder: Path) -> None:
        kind, pk = self._index.find(record.image, folder)
        if isinstance(record, LabelledPage):
            if kind is Crop:
                raise Refused(f"it has boxes, but {record.image.name} is a ready-cut crop")
            page = _page(pk, record.number, record.image)
            self._add_page(page, replace(record, complete=not is_partial(folder / record.image)))
        elif kind is Crop:
            self._add_crop(pk, replace(record, text=transcription(record.text)))
        else:
            page = _page(pk, 1, record.image)
            self._add_page(page, _as_one_box(record, page))

    def _add_crop(self, pk: int, record: LabelledCrop) -> None:
        if pk in self._disputed:
            raise Refused(f"{record.image.name} is given several texts, so none is taken")
        if (first := self.crops.setdefault(pk, record)).text != record.text:
            self._disputed.add(pk)
            del self.crops[pk]
            raise Refused(
                f"{record.image.name} has another text at {first.where}, so neither is taken"
            )

    def _add_page(self, page: Page, record: LabelledPage) -> None:
        if first := self.pages.get(page.pk):
            raise Refused(f"{first.where} already labels {record.image.name}")
        if record.size is None and page.document.name.lower().endswith(".pdf"):
            raise Refused("a PDF has no pixels of its own, so its labels must give the page's size")
        record = record.fitted(*_size_as_filed(page))
        boxes = tuple(
            replace(box, text=transcription(box.text), quad=_upright(box.quad, page))
            for box in record.boxes
        )
        if not boxes:
            raise Refused("it has no boxes")
        self.pages[page.pk] = replace(record, boxes=boxes, regions=())


def _page(document: int, number: int, image: Path) -> Page:
    pages = Page.objects.select_related("document").filter(document=document, number=number)
    if page := pages.first():
        return page
    raise Refused(f"{image.name} has no page {number} in the data set")


def _size_as_filed(page: Page) -> tuple[int, int]:
    return (page.height, page.width) if page.rotation % 180 else (page.width, page.height)


def _as_one_box(record: LabelledCrop, page: Page) -> LabelledPage:
    width, height = _size_as_filed(page)
    if height > TALLEST_CROP or page.document.page_count > 1:
        raise Refused(f"{record.image.name} is a whole page, so its text needs boxes")
    box = Word(record.text, quad_of(0, 0, width, height))
    return LabelledPage.of(record.image, [box], complete=False, where=record.where)


def _upright(quad: Quad, page: Page) -> Quad:
    """Labels were made on the file as it lay, before the page was turned."""
    width, height = _size_as_filed(page)
    for x, y in quad:
        if max(abs(x / width - 0.5), abs(y / height - 0.5)) > 0.5 + OVERHANG:
            raise Refused(f"a box reaches {x:g},{y:g}, but the image is {width} x {height}")
    return turned(quad, page.rotation, width, height)

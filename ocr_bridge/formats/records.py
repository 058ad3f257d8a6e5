"""What readers return and what writers take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any, Self

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.geometry import ACROSS, enclosing
from ocr_bridge.formats.regions import TEXT, Region, moved_word, words_of
from ocr_bridge.formats.text import clean
from ocr_bridge.page import Box, Page, Point, Quad, Word

# No page format can say that words are missing, so such pages go in `partial/SPLIT/`.
PARTIAL = "partial"
BLANK = "blank"


def page_stem(number: int) -> str:
    return f"img_{number}"  # The ICDAR evaluator accepts no other name.


def is_partial(image: PurePath) -> bool:
    return not {(PARTIAL, "train"), (PARTIAL, "test")}.isdisjoint(pairwise(image.parts[-4:]))


@dataclass(frozen=True, slots=True)
class ExportedFrom:
    """What a row of one of our own tables says about the crop that it was written from."""

    id: int
    document: str
    page: int = 1
    box: Box | None = None
    # The row is in a table, so a spreadsheet may have reformatted its text.
    in_table: bool = False


@dataclass(frozen=True, slots=True)
class LabelledCrop:
    """An image of a word or a line. Empty text is no label, unless a `flag` explains it.

    Crops that share a `group`, such as a writer or a document, belong in the same split.
    `where` names the file and line that gave the label.
    """

    image: Path
    text: str
    group: str = ""
    where: str = field(default="", compare=False)
    flag: str = ""
    exported_from: ExportedFrom | None = field(default=None, compare=False)
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class LabelledPage:
    """A page image and its boxes in reading order, which may hold words, phrases or lines.

    Unless the page is `complete`, there may be more text outside all of its boxes. `size` is the
    width and height of the page in the boxes' own units, where the labels state it.
    """

    image: Path
    boxes: tuple[Word, ...]
    complete: bool = True
    group: str = ""
    size: tuple[float, float] | None = None
    number: int = 1
    # Whether a box with no text means that someone looked and gave up, as `###` does.
    marks_unreadable: bool = False
    where: str = field(default="", compare=False)
    # From PAGE and ALTO. A box's `line` counts through the lines of these regions.
    regions: tuple[Region, ...] = ()
    # The file's own id for the page.
    id: str = ""

    @classmethod
    def of(cls, image: Path, boxes: Iterable[Word], **rest: Any) -> Self:
        return cls(image, tuple(replace(box, text=clean(box.text)) for box in boxes), **rest)

    @classmethod
    def of_regions(cls, image: Path, regions: Iterable[Region], **rest: Any) -> Self:
        regions = tuple(regions)
        return cls.of(image, words_of(regions), regions=regions, **rest)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(box for box in self.boxes if box.text)

    @property
    def ignored(self) -> tuple[Quad, ...]:
        """Places that hold text with no usable label: they are neither words nor background."""
        unsegmented = (r for r in self.regions if r.kind == TEXT and r.polygon and not r.lines)
        return (
            *(box.quad for box in self.boxes if not box.text),
            *(enclosing(region.polygon, ACROSS) for region in unsegmented),
        )

    def moved(self, move: Callable[[Point], Point]) -> Self:
        """The same labels with every point put elsewhere."""
        boxes = tuple(moved_word(box, move) for box in self.boxes)
        return replace(self, boxes=boxes, regions=tuple(r.moved(move) for r in self.regions))

    def in_lines(self) -> Self:
        """The same labels with one box for each line, where the file tells its lines."""
        if not self.regions:
            return self
        regions = tuple(
            replace(region, lines=tuple(line.as_one_box() for line in region.lines))
            for region in self.regions
        )
        return replace(self, boxes=tuple(words_of(regions)), regions=regions)

    def fitted(self, width: int, height: int) -> Self:
        """The same labels in the pixels of an image of that size."""
        if self.size in (None, (width, height)):
            return self
        across, down = width / self.size[0], height / self.size[1]
        if abs(across / down - 1) > 0.02:
            raise BadFile(
                f"{self.where}: the labels are for a page of {self.size[0]:g} x {self.size[1]:g}, "
                f"but {self.image.name} is {width} x {height}."
            )
        scaled = self.moved(lambda point: (point[0] * across, point[1] * down))
        return replace(scaled, size=(width, height))


@dataclass(slots=True)
class Labels:
    """All that a file or folder holds. `skipped` gives a reason for each thing left out."""

    pages: list[LabelledPage] = field(default_factory=list)
    crops: list[LabelledCrop] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # The file describes an export, and is not expected to hold labels itself.
    is_companion: bool = False

    def extend(self, other: Self) -> None:
        self.pages += other.pages
        self.crops += other.crops
        self.skipped += other.skipped


@dataclass(slots=True)
class ExportCrop:
    """A word on its way out. A `flag` such as "blank" or "unreadable" stands in place of text."""

    id: int
    text: str
    split: str = "train"
    flag: str = ""
    confidence: float = 1.0
    origin: str = ""
    document: str = ""
    page: int = 1
    quad: Quad | None = None
    group: str = ""
    image: bytes = b""
    suffix: str = ".png"
    # The number in its file's name, where that is not the id.
    number: int = 0

    @property
    def stem(self) -> str:
        return f"word_{self.number or self.id}"

    @property
    def name(self) -> str:
        return self.stem + self.suffix


@dataclass(slots=True)
class ExportPage:
    """A page on its way out. A word with no text is a region with no usable label."""

    id: int
    page: Page
    image: bytes
    suffix: str = ".png"
    split: str = "train"
    complete: bool = True
    # The regions and lines that a PAGE or ALTO file once gave it.
    regions: tuple[Region, ...] = ()
    # The numbers of the lines that are one box each, rather than a box for each word.
    whole_lines: frozenset[int] = frozenset()
    # Its file's name without the suffix, where the format allows any.
    own_stem: str = ""

    @property
    def folder(self) -> str:
        return self.split if self.complete else f"{PARTIAL}/{self.split}"

    @property
    def stem(self) -> str:
        return self.own_stem or page_stem(self.id)

    @property
    def name(self) -> str:
        return self.stem + self.suffix

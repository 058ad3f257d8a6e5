"""What readers return and what writers take."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any, Self

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.geometry import scaled
from ocr_bridge.formats.text import clean
from ocr_bridge.page import Page, Quad, Word

# No page format can say that words are missing, so such pages go in `partial/SPLIT/`.
PARTIAL = "partial"


def page_stem(number: int) -> str:
    return f"img_{number}"  # The ICDAR evaluator accepts no other name.


def is_partial(image: PurePath) -> bool:
    return not {(PARTIAL, "train"), (PARTIAL, "test")}.isdisjoint(pairwise(image.parts[-4:]))


@dataclass(frozen=True, slots=True)
class LabelledCrop:
    """An image of a word or a line. Empty text is no label, unless it is `marked_blank`.

    Crops that share a `group`, such as a writer or a document, belong in the same split.
    `where` names the file and line that gave the label.
    """

    image: Path
    text: str
    group: str = ""
    where: str = field(default="", compare=False)
    marked_blank: bool = False


@dataclass(frozen=True, slots=True)
class LabelledPage:
    """A page image and its labelled boxes, which may hold words, phrases or lines.

    `ignored` regions hold text with no usable label: they are neither words nor background. Unless
    the page is `complete`, there may be more text outside all of its boxes. `size` is the width and
    height of the page in the boxes' own units, where the labels state it.
    """

    image: Path
    words: tuple[Word, ...]
    complete: bool = True
    ignored: tuple[Quad, ...] = ()
    group: str = ""
    size: tuple[float, float] | None = None
    number: int = 1
    # Whether `ignored` means that someone looked and gave up, as `###` does.
    marks_unreadable: bool = False
    where: str = field(default="", compare=False)

    @classmethod
    def of(cls, image: Path, boxes: Iterable[Word], **rest: Any) -> Self:
        """A page on which the boxes that have no text are ignored."""
        cleaned = [replace(box, text=clean(box.text)) for box in boxes]
        words = tuple(box for box in cleaned if box.text)
        return cls(image, words, ignored=tuple(box.quad for box in cleaned if not box.text), **rest)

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
        words = tuple(replace(word, quad=scaled(word.quad, across, down)) for word in self.words)
        ignored = tuple(scaled(quad, across, down) for quad in self.ignored)
        return replace(self, words=words, ignored=ignored, size=(width, height))


@dataclass(slots=True)
class Labels:
    """All that a file or folder holds. `skipped` gives a reason for each thing left out."""

    pages: list[LabelledPage] = field(default_factory=list)
    crops: list[LabelledCrop] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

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

    @property
    def name(self) -> str:
        return f"word_{self.id}{self.suffix}"


@dataclass(slots=True)
class ExportPage:
    """A page on its way out. A word with no text is a region with no usable label."""

    id: int
    page: Page
    image: bytes
    suffix: str = ".png"
    split: str = "train"
    complete: bool = True

    @property
    def folder(self) -> str:
        return self.split if self.complete else f"{PARTIAL}/{self.split}"

    @property
    def stem(self) -> str:
        return page_stem(self.id)

    @property
    def name(self) -> str:
        return self.stem + self.suffix

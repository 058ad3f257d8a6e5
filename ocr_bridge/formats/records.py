"""What every reader returns."""

from dataclasses import dataclass, field
from pathlib import Path

from ocr_bridge.page import Quad, Word


@dataclass(frozen=True, slots=True)
class LabelledCrop:
    """An image of a word or a line. Empty text means that the image is blank.

    Crops that share a `group`, such as a writer or a document, belong in the same split.
    """

    image: Path
    text: str
    group: str = ""


@dataclass(frozen=True, slots=True)
class LabelledPage:
    """A page image and its labelled boxes, which may hold words, phrases or lines.

    `ignored` regions hold text with no usable label: they are neither words nor background. Unless
    the page is `complete`, there may be more text outside all of its boxes.
    """

    image: Path
    words: tuple[Word, ...]
    complete: bool = True
    ignored: tuple[Quad, ...] = ()
    group: str = ""


@dataclass(slots=True)
class Labels:
    """All that a file or folder holds. `skipped` gives a reason for each thing left out."""

    pages: list[LabelledPage] = field(default_factory=list)
    crops: list[LabelledCrop] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

"""A folder of label files, with each label matched to an image on disk."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import readers
from ocr_bridge.formats.names import ImageIndex, files_under, is_image
from ocr_bridge.formats.records import BLANK, LabelledCrop, LabelledPage, Labels, is_partial

Labelled = TypeVar("Labelled", LabelledCrop, LabelledPage)


def load(path: Path | str, *, fit: bool = True) -> Labels:
    """The labelled pages and crops in a folder or a label file, in any format that we read.

    Every image returned exists, boxes are in its pixels, and a crop with empty text is blank.
    A broken label file raises `BadFile`.
    Without `fit` no image is decoded, and `LabelledPage.fitted` is left to the caller.
    """
    path = Path(path)
    if not path.exists():
        raise BadFile(f"{path} does not exist.")
    finder = _Finder(path if path.is_dir() else path.parent)
    labels = Labels()
    for file in filter(readers.holds_labels, finder.files) if path.is_dir() else [path]:
        try:
            found = readers.read(file)
        except readers.NotLabels as error:
            labels.skipped.append(str(error))
            continue
        labels.skipped += found.skipped
        labels.crops += finder.locate(
            _filled_in(found.crops, labels.skipped), file.parent, labels.skipped
        )
        labels.pages += map(_placed, finder.locate(found.pages, file.parent, labels.skipped))
    labels.crops = _once_each(labels.crops)
    labels.pages = [_fitted(page) if fit else page for page in _once_each(labels.pages)]
    if not labels.pages and not labels.crops:
        raise BadFile(" ".join([f"{path} holds no labelled pages or crops.", *labels.skipped[:1]]))
    return labels


@dataclass
class _Finder:
    """Takes an image's path as stated, and searches under `root` only if nothing is there."""

    root: Path

    @cached_property
    def files(self) -> list[Path]:
        return files_under(self.root)

    @cached_property
    def images(self) -> ImageIndex[Path]:
        return ImageIndex((file, file) for file in self.files if is_image(file))

    def locate(
        self, records: Iterable[Labelled], folder: Path, skipped: list[str]
    ) -> Iterator[Labelled]:
        for record in records:
            image = folder / record.image
            try:
                if isinstance(record, LabelledPage) and record.number > 1:
                    raise BadFile(f"page {record.number} is not an image file of its own")
                if not (is_image(image) and os.path.isfile(image)):  # noqa: PTH113 (never raises)
                    image = self.images.find(record.image, folder)
                yield replace(record, image=image)
            except BadFile as error:
                skipped.append(f"{record.where}: {error}.")


def _filled_in(crops: list[LabelledCrop], skipped: list[str]) -> Iterator[LabelledCrop]:
    """A half-typed table must not teach a model that the other half says nothing."""
    for crop in crops:
        if crop.image == Path():
            raise BadFile(f"{crop.where}: no image is named.")
        if crop.text or crop.flag == BLANK:
            yield crop
        elif crop.flag:
            skipped.append(f"{crop.where}: marked {crop.flag}.")
        else:
            skipped.append(f"{crop.where}: {crop.image.name} has no text, and no “blank” flag.")


def _placed(page: LabelledPage) -> LabelledPage:
    complete = page.complete and not is_partial(page.image.absolute())
    return replace(page, group=page.image.stem, complete=complete)


def _fitted(page: LabelledPage) -> LabelledPage:
    if page.size is None:
        return page
    from ocr_bridge import imaging  # OpenCV is slow to import

    try:
        height, width = next(imaging.load_pages(page.image)).shape[:2]
    except BadFile:
        return page  # Whoever reads the image will name it, and go on to the others.
    return page.fitted(width, height)


def _once_each(records: list[Labelled]) -> list[Labelled]:
    """A page often comes as both PAGE and ALTO, and the first counts. A crop has one text."""
    kept: dict[Path, Labelled] = {}
    for record in records:
        first = kept.setdefault(record.image, record)
        if isinstance(first, LabelledCrop) and first.text != record.text:
            raise BadFile(
                f"{record.where}: {record.image.name} has another text at {first.where}. Keep one."
            )
    return list(kept.values())

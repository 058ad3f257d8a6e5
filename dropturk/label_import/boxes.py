"""Comparing the boxes, lines and regions of a file with those that its page already has."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

from dropturk.datasets.layouts import regions_of
from dropturk.datasets.models import Crop, Flag, Page
from dropturk.datasets.page_edits import EditedWord, lines_of
from ocr_bridge import page as ocr
from ocr_bridge.formats import LabelledPage, regions
from ocr_bridge.formats.arranging import arranged
from ocr_bridge.formats.geometry import pixels
from ocr_bridge.metrics import overlaps
from ocr_bridge.page import Box, Quad, Word

# A box is another's twin if each corner is this many pixels off at most: formats round them.
TWIN_WITHIN = 1.5
# Boxes are rivals for the same ink when this much of either lies in the other.
RIVAL_SHARE = 0.5
# With this much of a box in other boxes, the rest is taken for margin.
COVERED_SHARE = 0.8
# A crop with one of these flags is no word's box.
NO_WORD = (Flag.BLANK, Flag.BAD_CROP)


def numbered(labels: LabelledPage, in_lines: bool) -> list[tuple[Word, bool]]:
    """Each box with the number of its line, and whether it is the whole line.

    Where the format has no lines, the boxes' places give them.
    """
    if labels.regions:
        lines = regions.lines_of(labels.regions)
        return [(box, lines[box.line].is_whole) for box in labels.boxes]
    boxes = labels.boxes
    numbers = range(len(boxes)) if in_lines else lines_of([EditedWord(box.quad) for box in boxes])
    return [(replace(box, line=n), in_lines) for box, n in zip(boxes, numbers, strict=True)]


def rivals(boxes: list[Word], crops: list[Crop]) -> list[list[Crop]]:
    """For each box, the crops that hold the same ink."""
    new, old = [box.box for box in boxes], [cast(Box, crop.box) for crop in crops]
    share_of_new, share_of_old = overlaps(new, old)[0], overlaps(old, new)[0].T
    rivalry = (share_of_new >= RIVAL_SHARE) | (share_of_old >= RIVAL_SHARE)
    return [[crops[index] for index in row.nonzero()[0]] for row in rivalry]


def twins(
    boxes: list[Word], rivals_of: list[list[Crop]], kept: Collection[Crop] = ()
) -> list[Crop | None]:
    """The crop that each box already is, if any. No crop is two boxes' twin.

    A labelled crop in `kept` cannot be redrawn, so it is also the twin of a rival with its text.
    """
    found: list[Crop | None] = []
    taken = set()
    for box, crops in zip(boxes, rivals_of, strict=True):
        free = [crop for crop in crops if crop not in taken]
        same_place = (crop for crop in free if _is_twin(crop, box))
        same_text = (crop for crop in free if crop in kept and crop.label.text == box.text != "")
        twin = next(chain(same_place, same_text), None)
        found.append(twin)
        taken.add(twin)
    return found


def _is_twin(crop: Crop, box: Word) -> bool:
    """Most formats cannot hold a corner past the top or left edge, and move it onto the page."""
    ours, theirs = (
        [(max(x, 0), max(y, 0)) for x, y in q] for q in (cast(Quad, crop.quad), box.quad)
    )
    return max(map(math.dist, ours, theirs)) <= TWIN_WITHIN


def is_covered(box: Word, crops: list[Crop]) -> bool:
    """Whether these crops hold all of a box's text, so that leaving it out leaves no word bare."""
    worded = [crop for crop in crops if not is_labelled(crop) or crop.label.flag not in NO_WORD]
    worded.sort(key=lambda crop: (crop.line, crop.position))
    if box.text and box.text == " ".join(crop.label.text for crop in worded if is_labelled(crop)):
        return True
    return overlaps([box.box], [cast(Box, crop.box) for crop in worded])[0].sum() >= COVERED_SHARE


def changes_layout(page: Page, crops: Sequence[Crop], labels: LabelledPage) -> bool:
    """Whether the file's regions and lines are neither those stored nor those we would export."""
    stored, filed = regions_of(page), _shapes(labels.regions)
    if not filed or filed == _shapes(stored):
        return False
    shown = [crop for crop in crops if not (is_labelled(crop) and crop.label.flag == Flag.BLANK)]
    shown.sort(key=lambda crop: (crop.line, crop.position))
    words = tuple(
        Word(crop.label.text if is_labelled(crop) else "", cast(Quad, crop.quad), line=crop.line)
        for crop in shown
    )
    whole_lines = {crop.line for crop in shown if crop.is_line}
    return filed != _shapes(arranged(ocr.Page(page.width, page.height, words), stored, whole_lines))


def is_labelled(crop: Crop) -> bool:
    return hasattr(crop, "label")


def _shapes(described: Sequence[regions.Region]) -> list[object]:
    return [
        (
            region.kind,
            region.type,
            pixels(region.outline),
            [(line.type, pixels(line.polygon), pixels(line.baseline)) for line in region.lines],
        )
        for region in described
    ]

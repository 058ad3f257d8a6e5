"""Chooses the scales at which to look at a page, since the network sees only text of a few sizes.

The first look is at a size that suits most pages. Further looks go closer where the type is small
or the ink is too fine to make out, and stand back for headlines and poster letters.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, cast

import cv2
import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.imaging import Pixels, rescale
from ocr_bridge.page import Box

# The lines in an area of the page, when the network is shown it at a scale.
Look: TypeAlias = Callable[[Box, float], list[Line]]

# Pixels shown to the network: at first, for a comfortable size of type, and for a legible one.
FIRST_LOOK, COMFORTABLE_LOOK, LARGEST_LOOK = 800_000, 6_000_000, 48_000_000
MOST_ENLARGED = 2.0
# Text heights in the network's pixels.
SMALLEST, LEGIBLE, BEST, LARGEST = 8.0, 11.0, 14.0, 44.0
STEP = 5  # The ratio between scales whose ranges of text heights just overlap.
# Fine ink is sampled in this many patches, of this width and height in the network's pixels.
PATCHES, PATCH_SIZE = 3, (160, 64)
CELL = 8  # The side of the squares in which fine ink is measured, in the pixels of the first look.


def body_text(look: Look, grey: np.ndarray) -> list[Line]:
    """All text but that which is far larger than the rest."""
    height, width = grey.shape
    page = 0, 0, width, height
    scale = _first_scale(grey)
    lines = look(page, scale)
    if not lines:
        closer = look(page, min(2.5 * scale, 1.0)) if scale < 0.7 else []
        lines = closer or look(page, scale / STEP)
    elif (usual := usual_height(lines)) * scale > LARGEST:
        lines = look(page, 2 * BEST / usual) or lines
    for _ in range(2):  # Type that is too small to see well is taken for larger than it is.
        lines = _closer_if_small(look, grey, lines)
    return _with_small_print(look, grey, lines, scale)


def large_text(look: Look, grey: np.ndarray, found: Sequence[Line]) -> list[Line]:
    """Lines too large for the look that `found` came from. Some may be other views of those."""
    height, width = grey.shape
    scale = max((line.scale for line in found), default=_first_scale(grey))
    lines = []
    while min(height, width) * (scale := scale / STEP) > SMALLEST:
        seen = look((0, 0, width, height), scale)
        lines += [line for line in seen if line.sureness > 0.75]
    return lines


def usual_height(lines: Sequence[Line], share: float = 0.5) -> float:
    """The height that this share of the letters do not exceed."""
    heights, letters = zip(*((n.height, n.length / n.height) for n in lines), strict=True)
    return float(np.quantile(heights, share, weights=letters, method="inverted_cdf"))


def _first_scale(grey: np.ndarray) -> float:
    """A till roll or a small picture has fewer letters than a sheet, and needs fewer pixels."""
    is_sheet = grey.size > 0.75 * FIRST_LOOK and grey.shape[0] < 1.7 * grey.shape[1]
    scale = min(math.sqrt(FIRST_LOOK * (1 if is_sheet else 0.55) / grey.size), MOST_ENLARGED)
    return 1.0 if 0.92 < scale < 1.15 else scale


def _closer_if_small(look: Look, grey: np.ndarray, lines: list[Line]) -> list[Line]:
    if not lines or (small := usual_height(lines, 0.2)) * lines[0].scale >= SMALLEST:
        return lines
    ends = np.array([line.at(along) for line in lines for along in (0, line.length)])
    area = _surroundings(ends, 0.06 * max(grey.shape), grey)
    closer = _scale_for(small, area)
    return look(area, closer) if closer > 1.2 * lines[0].scale else lines


def _with_small_print(look: Look, grey: np.ndarray, lines: list[Line], scale: float) -> list[Line]:
    """Sample the fine ink that no line accounts for, and look at all of it if it proves text."""
    closest = max((line.scale for line in lines), default=scale)
    if closest > 0.9:  # Print that is too small to see in its own pixels cannot be read.
        return lines
    clear = [line for line in lines if line.height * line.scale >= SMALLEST and line.sureness > 0.8]
    fine = _fine_ink(grey, clear, scale)
    samples = [line for line in _samples(look, grey, fine, scale, closest) if line.sureness > 0.85]
    small = [line for line in samples if line.height * closest < 1.1 * SMALLEST]
    if sum(line.length / line.height for line in small) < 8:
        return lines
    area = _surroundings((np.argwhere(fine)[:, ::-1] + 0.5) * CELL / scale, 4 * CELL / scale, grey)
    closer = _scale_for(usual_height(small, 0.2), area)
    if closer < 1.2 * closest:
        return lines
    added = _apart_from(look(area, closer), clear)
    return clear + added + _apart_from([line for line in lines if line not in clear], added)


def _fine_ink(grey: np.ndarray, lines: Sequence[Line], scale: float) -> np.ndarray:
    """For each cell, how much of it and of the cells beside it is edges that belong to no line."""
    shrink = 2.0 ** min(round(math.log2(scale)), 0)
    image = rescale(grey, shrink)
    edges = cast(Pixels, cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    cv2.threshold(edges, 30, 255, cv2.THRESH_BINARY, dst=edges)
    for line in lines:
        path = np.stack(line.at(np.linspace(0, line.length, 5)), 1) * shrink
        thickness = min(math.ceil(1.3 * line.height * shrink), 1000)
        cv2.polylines(edges, [path.astype(np.int32)], False, (0,), thickness)
    size = [max(1, round(side * scale / CELL)) for side in grey.shape[::-1]]
    shares = cv2.resize(rescale(edges, 0.25), size, interpolation=cv2.INTER_AREA)
    shares = cv2.erode(shares, np.ones((1, 6), np.uint8))
    return np.where(shares > 100, shares, 0)


def _samples(
    look: Look, grey: np.ndarray, fine: np.ndarray, scale: float, closest: float
) -> Iterator[Line]:
    """The lines in a few patches, spread over the thickest of the fine ink."""
    thickness = cv2.blur(fine.astype(np.float32), (5, 3)) * (fine > 0)
    reach = max(8, max(fine.shape) // 8)
    for _ in range(PATCHES):
        _, most, _, (column, row) = cv2.minMaxLoc(thickness)
        if not most:
            return
        cv2.circle(thickness, (column, row), reach, (0,), cv2.FILLED)
        centre = (np.array([[column, row]]) + 0.5) * CELL / scale
        closer = min(3 * closest, MOST_ENLARGED)
        while True:
            yield from look(_surroundings(centre, np.divide(PATCH_SIZE, 2 * closer), grey), closer)
            if closer > 0.5:
                break
            closer *= 3


def _scale_for(text_height: float, area: Box) -> float:
    left, top, right, bottom = area
    pixels = (right - left) * (bottom - top)
    affordable = max(math.sqrt(COMFORTABLE_LOOK / pixels), LEGIBLE / text_height)
    return min(BEST / text_height, affordable, math.sqrt(LARGEST_LOOK / pixels), MOST_ENLARGED)


def _surroundings(points: np.ndarray, margin: float | np.ndarray, grey: np.ndarray) -> Box:
    size = np.array(grey.shape[::-1])
    left, top = np.clip(points.min(0) - margin, 0, size - 1).astype(int).tolist()
    right, bottom = np.clip(points.max(0) + margin + 1, 1, size).astype(int).tolist()
    return left, top, right, bottom


def _apart_from(lines: list[Line], others: Sequence[Line]) -> list[Line]:
    middles = np.reshape([line.middle for line in lines], (-1, 2))
    covered = np.zeros(len(lines), bool)
    for other in others:
        covered |= other.covers(middles)
    return [line for line, is_covered in zip(lines, covered, strict=True) if not is_covered]

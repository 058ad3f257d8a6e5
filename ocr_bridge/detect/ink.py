"""The ink on a page that no word accounts for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ocr_bridge.imaging import cut, rescale
from ocr_bridge.page import Box, Word, quad_of

# The page is halved for as long as its text stays this many pixels high.
SMALLEST_TEXT = 14
# Ink is darker than the paper around it by this share of the text's contrast, and by these levels.
INK_SHARE, FAINTEST_INK = 0.33, 16
MOST_MARKS = 1500  # More than this is a picture or a pattern.
# Unread ink is worth a warning from this share of what was read, and this many square text heights.
MUCH_SHARE, MUCH_AREA = 0.25, 40


class Mark(NamedTuple):
    """A connected patch of ink, in page pixels. `strength` is 1 if it is as dark as the text."""

    x: float
    y: float
    width: float
    height: float
    strength: float


class LooseInk:
    """Dark ink on light paper, or the reverse if that is how the page's `words` are printed."""

    def __init__(self, grey: np.ndarray, words: Sequence[Word], text_height: float) -> None:
        self._grey = grey
        self._scale = 2.0 ** -max(0, math.floor(math.log2(text_height / SMALLEST_TEXT)))
        self._text_height = text_height * self._scale
        image = rescale(grey, self._scale)
        self._read = np.zeros_like(image)
        self.cover(words)
        sampled = np.s_[::3, ::3]
        is_text = self._read[sampled] > 0
        sample = image[sampled][is_text] if is_text.any() else image[sampled]
        dark, middle, light = _percentiles(sample, (0.05, 0.5, 0.95))
        if light - middle > 1.5 * (middle - dark):
            image, dark, middle = ~image, 255 - light, 255 - middle
        self._paper_level, self._contrast = middle, max(middle - dark, 2 * FAINTEST_INK)
        side = 2 * round(0.3 * self._text_height) + 1
        self._paper = cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
        self._darkness = cv2.subtract(self._paper, image)
        level = max(INK_SHARE * self._contrast, FAINTEST_INK)
        self._ink = cv2.threshold(self._darkness, level, 255, cv2.THRESH_BINARY)[1]

    def cover(self, words: Sequence[Word], *, read: bool = True) -> None:
        """Count the ink under these words as read, or as unread after all."""
        quads = np.reshape([word.quad for word in words], (-1, 4, 2)) * self._scale
        for quad in quads.astype(np.int32):
            cv2.fillConvexPoly(self._read, quad, (255 * read,))

    def is_read(self, mark: Mark) -> bool:
        return bool(self._read[int(mark.y * self._scale), int(mark.x * self._scale)])

    def marks(self) -> list[Mark]:
        """The patches that touch no word, without the smallest specks."""
        loose = cv2.subtract(self._ink, self._read)
        outlines, nesting = cv2.findContours(loose, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        if not outlines or len(outlines) > 10 * MOST_MARKS:
            return []
        outer = np.flatnonzero(nesting[0, :, 3] < 0).tolist()
        boxes = np.array([cv2.boundingRect(outlines[i]) for i in outer])
        sizes = boxes[:, 2:].max(1) / self._text_height
        on_paper = self._paper[boxes[:, 1], boxes[:, 0]] > 0.7 * self._paper_level
        read_ink, marks = cv2.bitwise_and(self._ink, self._read), []
        for x, y, width, height in boxes[(sizes > 0.14) & (sizes < 40) & on_paper].tolist():
            around = np.s_[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
            if not cv2.countNonZero(read_ink[around]):  # Else it is the tail of a letter.
                box = np.divide((x + width / 2, y + height / 2, width, height), self._scale)
                strength = cv2.minMaxLoc(self._darkness[around])[1] / self._contrast
                marks.append(Mark._make([*box.tolist(), strength]))
        return marks if len(marks) <= MOST_MARKS else []

    def is_dash(self, mark: Mark, text_height: float) -> bool:
        """Whether, at full size, the mark is one level bar with clean paper around it."""
        across, down = mark.width / 2 + 0.2 * text_height, 0.28 * text_height
        patch = cut(
            self._grey, quad_of(mark.x - across, mark.y - down, mark.x + across, mark.y + down)
        )
        contrast = np.abs(patch - np.median(patch))
        if contrast.max() < 0.45 * self._contrast:
            return False
        _, _, width, height = cv2.boundingRect((contrast > 0.35 * contrast.max()).view(np.uint8))
        is_solid = contrast.max(0).sum() > 0.7 * width * contrast.max()
        is_whole = width < patch.shape[1] - 1
        return bool(is_solid and is_whole and width >= max(1.7 * height, 0.2 * text_height, 4))

    def unread_areas(self) -> list[Box]:
        """Where the paper is as full of strokes as under writing, if there is much of that."""
        height, width = self._ink.shape
        size = max(1, round(width / self._text_height)), max(1, round(height / self._text_height))

        def per_cell(image: np.ndarray) -> np.ndarray:
            return cv2.resize(rescale(image, 0.25), size, interpolation=cv2.INTER_AREA)

        read, ink = per_cell(self._read), per_cell(cv2.subtract(self._ink, self._read))
        paper = self._paper[:: height // size[1], :: width // size[0]]
        on_paper = cv2.resize(paper, size, interpolation=cv2.INTER_AREA) > 0.85 * self._paper_level
        inky = ((ink > 0.1 * 255) & (read < 0.2 * 255) & on_paper).view(np.uint8)
        much = max(MUCH_AREA, MUCH_SHARE * read.sum() / 255)
        if cv2.countNonZero(inky) < much:
            return []
        # A rule runs one way only, and writing has strokes both across and down.
        for step in ((1, 0), (0, 1)):
            edges = cv2.absdiff(self._ink, np.roll(self._ink, step, (0, 1)))
            inky &= per_cell(edges) > 0.035 * 255
        inky[:] = cv2.morphologyEx(inky, cv2.MORPH_OPEN, np.ones((1, 3), np.uint8))
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(inky, np.ones((5, 5))))
        cells = np.bincount(labels.ravel(), inky.ravel())
        cell = np.array([width / size[0], height / size[1]] * 2)
        areas = (np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:4]]) * cell).astype(int)
        writing = [i for i in np.flatnonzero(cells >= 8) if self._is_in_lines(*areas[i])]
        if cells[writing].sum() < much:
            return []
        return [(a, b, c, d) for a, b, c, d in (areas[writing] / self._scale).astype(int).tolist()]

    def _is_in_lines(self, left: int, top: int, right: int, bottom: int) -> bool:
        """Writing, unlike a picture or a shaded box, varies more across its lines than along."""
        area = self._darkness[top:bottom, left:right] * (self._read[top:bottom, left:right] == 0)
        side, variation = round(8 * self._text_height), []
        for view in (area, area.T):
            strips = np.array_split(view, max(1, view.shape[1] // side), axis=1)
            profiles = np.array([strip.mean(1) for strip in strips])
            variation.append((profiles - cv2.blur(profiles, (side // 4, 1))).std())
        return bool(max(variation) > 1.6 * min(variation))


def _percentiles(levels: np.ndarray, shares: Sequence[float]) -> list[int]:
    totals = np.bincount(levels.ravel(), minlength=256).cumsum()
    return np.searchsorted(totals, np.multiply(shares, totals[-1])).tolist()

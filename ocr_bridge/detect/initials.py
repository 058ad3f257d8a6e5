"""Finds initials: the large first letters of paragraphs, either dropped into them or raised.

The detector sees one size of type at a time. It leaves an initial out, or lets the lines beside it
run into it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.page import Box, Point

# All of these are in text heights.
PARAGRAPH_WIDTH, LINE_PITCH = 8, 2.1
SHORTEST, TALLEST = 1.7, 7


class Initial(NamedTuple):
    box: Box
    picture: np.ndarray  # the letter alone, black on white, with a margin
    paper: int  # the grey level around it
    first_line: Point  # where the rest of its word begins


def find_initials(grey: np.ndarray, lines: Sequence[Line]) -> list[Initial]:
    found = (_initial_beside(grey, line) for line in _first_lines(lines))
    return [initial for initial in found if initial]


def without_initials(grey: np.ndarray, initials: Sequence[Initial]) -> np.ndarray:
    erased = grey.copy()
    for (left, top, _, bottom), picture, paper, _ in initials:
        margin = (len(picture) - (bottom - top)) // 2
        rows, columns = np.nonzero(cv2.erode(picture, np.ones((5, 5), np.uint8)) == 0)
        rows, columns = rows + top - margin, columns + left - margin
        erased[rows.clip(0, len(grey) - 1), columns.clip(0, grey.shape[1] - 1)] = paper
    return erased


def _first_lines(lines: Sequence[Line]) -> Iterator[Line]:
    """The long lines that have another just below them, and none just above."""
    long = [n for n in lines if n.axis[0] > 0.99 and n.length > PARAGRAPH_WIDTH * n.height]
    middles = np.reshape([line.middle for line in long], (-1, 2))
    for line in long:
        along, below = line.place(middles)
        rows = below[(along > 0) & (along < line.length)] / line.height
        under = rows[(rows > 0.5) & (rows < LINE_PITCH)]
        if under.size and not ((rows < -0.5) & (rows > -1.25 * under.min())).any():
            yield line


def _initial_beside(grey: np.ndarray, line: Line) -> Initial | None:
    x, height = line.origin[0], line.height
    y = line.at(PARAGRAPH_WIDTH / 2 * height)[1]  # Nearer its start, the initial may have bent it.
    left, top = (max(0, round(at - (TALLEST + 1) * height)) for at in (x, y))
    area = grey[top : round(y + TALLEST * height), left : round(x + 4 * height)]
    if not area.size:
        return None
    ink = cv2.threshold(area, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink)
    heights = boxes[:, cv2.CC_STAT_HEIGHT] / height
    for label in np.flatnonzero((heights > SHORTEST) & (heights < TALLEST)).tolist():
        column, row, width, tall, _ = boxes[label].tolist()
        box = left + column, top + row, left + column + width, top + row + tall
        if label and _begins_line(box, (x, y), height):
            letter = labels[row : row + tall, column : column + width] == label
            picture = np.pad(~letter, tall // 4, constant_values=True).astype(np.uint8) * 255
            return Initial(box, picture, int(np.median(area[ink == 0])), (box[2], y))
    return None


def _begins_line(box: Box, start: Point, height: float) -> bool:
    """Whether it has a letter's shape, and hangs from the line's top or stands on its baseline."""
    (left, top, right, bottom), (x, y) = box, start
    is_dropped, is_raised = -0.9 < (top - y) / height < 0, 0 < (bottom - y) / height < 0.6
    is_at_start = left - 0.5 * height < x < right + height
    proportion = (right - left) / (bottom - top)
    return (is_dropped or is_raised) and is_at_start and 0.08 < proportion < 1.7

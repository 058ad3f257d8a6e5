"""Finds a page's ruled lines. The edge of a shaded area counts as one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ocr_bridge.imaging import Pixels, rescale, to_grey
from ocr_bridge.layout.phrases import Frame, Phrase

SMALLEST_TEXT = 11  # The page is halved for as long as its text stays this many pixels high.
FAINTEST_EDGE = 11  # grey levels
# In text heights: the shortest rules, and how near two edges are if they belong to one rule.
SHORTEST_ACROSS, SHORTEST_DOWN, SAME_RULE = 2.0, 1.05, 0.35
STRIDE = 4  # Rules are traced in steps of this many pixels.
MOST_EDGES = 1500  # More than this is a picture.


class Rule(NamedTuple):
    """A line across the page at the height `at`, or down it at that distance from the left."""

    at: float
    start: float
    end: float

    def covers(self, position: float) -> bool:
        return self.start <= position <= self.end


class Rules(NamedTuple):
    across: Sequence[Rule] = ()
    down: Sequence[Rule] = ()


def find_rules(image: Pixels, frame: Frame, runs: Sequence[Phrase], text_height: float) -> Rules:
    """Those in and around the text, in the coordinates of `frame`."""
    scale = 2.0 ** -max(0, math.floor(math.log2(text_height / SMALLEST_TEXT)))
    margin = 8 * text_height
    left, top = min(run.left for run in runs) - margin, min(run.y for run in runs) - margin
    right, bottom = max(run.right for run in runs) + margin, max(run.y for run in runs) + margin
    grey, (left, top) = _levelled(
        rescale(to_grey(image), scale), frame, [v * scale for v in (left, top, right, bottom)]
    )
    if min(grey.shape) < 4 * STRIDE:
        return Rules()
    edges_across = cv2.absdiff(grey[2:], grey[:-2])
    edges_down = cv2.absdiff(grey[:, 2:], grey[:, :-2])
    for run in runs:  # The feet and heads of letters line up as well as any rule.
        first, last = (round((run.y + side * run.height) * scale - top) - 1 for side in (-0.4, 0.4))
        start, end = (round(x * scale - left) for x in (run.left, run.right))
        edges_across[max(first, 0) : last + 1, max(start, 0) : end] = 0
    height = text_height * scale
    across = np.add(_trace(edges_across, 1, SHORTEST_ACROSS * height), (top, left, left)) / scale
    down = np.add(_trace(edges_down, 0, SHORTEST_DOWN * height), (left, top, top)) / scale
    upright = _not_letters(down, runs, text_height)
    return Rules(_joined(across.tolist(), text_height), _joined(upright, text_height))


def _levelled(grey: Pixels, frame: Frame, box: list[float]) -> tuple[np.ndarray, tuple[int, int]]:
    """The part of the page in the box, and where its corner lies."""
    left, top, right, bottom = map(round, box)
    if abs(frame.sin) < 0.002:
        left, top = max(left, 0), max(top, 0)
        return grey[top:bottom, left:right], (left, top)
    x, y = frame.on_page(left, top)
    matrix = np.array([[frame.cos, -frame.sin, x], [frame.sin, frame.cos, y]])
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (right - left, bottom - top)
    return cv2.warpAffine(grey, matrix, size, None, flags, cv2.BORDER_REPLICATE), (left, top)


def _trace(edges: np.ndarray, axis: int, shortest: float) -> np.ndarray:
    """The place, start and end of each unbroken edge that runs along an axis."""
    edges = cv2.threshold(edges, FAINTEST_EDGE, 255, cv2.THRESH_BINARY)[1]
    sampled = np.ascontiguousarray(edges[:, ::STRIDE] if axis else edges[::STRIDE])
    steps = 2 * round(shortest / STRIDE / 2) + 1
    long = cv2.morphologyEx(
        sampled, cv2.MORPH_OPEN, np.ones((1, steps) if axis else (steps, 1), np.uint8)
    )
    outlines = cv2.findContours(long, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = np.reshape(list(map(cv2.boundingRect, outlines[:MOST_EDGES])), (-1, 4))
    start, at, length, thickness = (boxes if axis else boxes[:, [1, 0, 3, 2]]).T
    found = np.stack(
        [at + thickness / 2 + 1, (start - 0.5) * STRIDE, (start + length - 0.5) * STRIDE], 1
    )
    return found[thickness < 3 + 0.3 * shortest + 0.02 * length * STRIDE]


def _not_letters(
    edges: np.ndarray, runs: Sequence[Phrase], text_height: float
) -> list[list[float]]:
    """Without the short upright edges that lie in words: the sides of brackets and tall letters."""
    left, right, y, height = np.array([word[:4] for run in runs for word in run.words]).T
    is_short = edges[:, 2] - edges[:, 1] < 3 * text_height
    x, top, bottom = edges[is_short].T[:, :, None]
    shared = np.minimum(bottom, y + height / 2) - np.maximum(top, y - height / 2)
    inside = (x > left + 0.08 * height) & (x < right - 0.08 * height) & (shared > 0)
    is_short[is_short] = (shared * inside).sum(1) > 0.55 * (bottom - top)[:, 0]
    return edges[~is_short].tolist()


def _joined(edges: list[list[float]], text_height: float) -> list[Rule]:
    """A drawn line has an edge on each side, and these break where another line crosses it."""
    near, rules = SAME_RULE * text_height, []
    levels: list[list[Rule]] = []
    for edge in sorted(map(Rule._make, edges)):
        if (
            not levels
            or edge.at - levels[-1][-1].at > near
            or edge.at - levels[-1][0].at > 2 * near
        ):
            levels.append([])
        levels[-1].append(edge)
    for level in levels:
        rule, *rest = sorted(level, key=lambda edge: edge.start)
        for edge in rest:
            if edge.start - rule.end > near:
                rules.append(rule)
                rule = edge
            else:
                rule = Rule((rule.at + edge.at) / 2, rule.start, max(rule.end, edge.end))
        rules.append(rule)
    return rules

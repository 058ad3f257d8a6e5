"""Finds text with the detector network, at the scale that suits the page's type."""

import itertools
import math
from dataclasses import replace

import cv2
import numpy as np

from ocr_bridge.detect import maps
from ocr_bridge.detect.lines import Line
from ocr_bridge.model_folder import ModelFolder

FIRST_LOOK = 800_000  # pixels
CLOSEST_LOOK = 6_000_000
MOST_ENLARGED = 2.0
# Text heights in the network's pixels: a second look is taken outside the range, at the best.
READABLE, BEST = (8.0, 44.0), 14.0
_SURE = 0.3  # the mean core logit below which a blob is noise


class LearnedDetector:
    def __init__(self, model: ModelFolder, threads: int) -> None:
        self._session = model.session("detector", threads)

    def find(self, grey: np.ndarray) -> list[Line]:
        height, width = grey.shape
        scale = min(math.sqrt(FIRST_LOOK / grey.size), MOST_ENLARGED)
        scale = 1.0 if 0.92 < scale < 1.15 else scale
        lines = self._look(grey, (0, 0, width, height), scale)
        if not lines:  # the type may have been too small, or too large, to see at all
            scale = min(2.5 * scale, 1.0) if scale < 0.7 else scale / 4
            return self._look(grey, (0, 0, width, height), scale)
        small, usual = _height_quantiles(lines, (0.2, 0.5))
        if usual * scale > READABLE[1]:
            return self._look(grey, (0, 0, width, height), 2 * BEST / usual) or lines
        if small * scale >= READABLE[0]:
            return lines
        left, top, right, bottom = area = _surroundings(
            lines, 0.06 * max(height, width), grey.shape
        )
        affordable = math.sqrt(CLOSEST_LOOK / ((right - left) * (bottom - top)))
        closer = min(BEST / small, affordable, MOST_ENLARGED)
        return self._look(grey, area, closer) if closer > 1.2 * scale else lines

    def _look(self, grey: np.ndarray, area: tuple[int, int, int, int], scale: float) -> list[Line]:
        left, top, right, bottom = area
        pixels = to_input(grey[top:bottom, left:right], scale)
        [[scores]] = self._session.run(None, {"pixels": pixels[None, None]})[:1]
        rows, columns = (
            math.ceil(side * scale / maps.STRIDE) for side in (bottom - top, right - left)
        )
        return lines_in(scores[:, :rows, :columns], maps.STRIDE / scale, (left, top))


def to_input(grey: np.ndarray, scale: float) -> np.ndarray:
    """Scaled, at full contrast, and padded with its own paper to sides divisible by 16."""
    while scale <= 0.5 and min(grey.shape) > 1:  # exact halving is far quicker than other ratios
        grey = grey[: grey.shape[0] & ~1, : grey.shape[1] & ~1]
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale *= 2
    if scale != 1 and min(grey.shape) * scale >= 1:
        method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    gain = 255 / max(lightest - darkest, 100)
    grey = cv2.convertScaleAbs(grey, alpha=gain, beta=255 - gain * lightest)
    below, beside = (-side % 16 for side in grey.shape)
    paper = float(np.median(grey[::8, ::8]))
    return cv2.copyMakeBorder(grey, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=paper)


def lines_in(scores: np.ndarray, cell: float, corner: tuple[int, int]) -> list[Line]:
    """A line for each blob of the core map, whose cells are `cell` page pixels wide."""
    core = scores[maps.CORE] > 0
    count, labels = cv2.connectedComponents(core.view(np.uint8), connectivity=4)
    ys, xs = np.divmod(np.flatnonzero(core), core.shape[1])
    order = np.argsort(labels[ys, xs], kind="stable")
    ys, xs = ys[order], xs[order]
    values, points = scores[:, ys, xs], (np.stack([xs, ys], 1) + 0.5) * cell + corner
    edges = np.searchsorted(labels[ys, xs], np.arange(1, count + 1)).tolist()
    lines = []
    for start, end in itertools.pairwise(edges):
        means = values[:, start:end].mean(1).tolist()
        height = maps.USUAL_HEIGHT * math.exp(means[maps.SIZE]) * cell / maps.STRIDE
        if means[maps.CORE] > _SURE and (end - start) * cell**2 > 0.05 * height**2:
            axis = _axis(points[start:end], means[maps.COS], means[maps.SIN], height)
            line = Line.through(points[start:end], axis, height)
            gaps = _gaps(line, points[start:end], values[maps.WORD, start:end], cell)
            lines.append(replace(line, gaps=gaps, sureness=1 / (1 + math.exp(-means[maps.CORE]))))
    return lines


def _axis(points: np.ndarray, cos: float, sin: float, height: float) -> tuple[float, float]:
    """A long blob's own shape gives its slope best. The network says which end it starts at."""
    centred = points - points.mean(0)
    (xx, xy), (_, yy) = (centred.T @ centred / len(points)).tolist()
    angle = math.atan2(sin, cos)
    if math.hypot(xx - yy, 2 * xy) > (1.5 * height) ** 2 / 12:
        shape = math.atan2(2 * xy, xx - yy) / 2
        angle = shape if math.cos(shape - angle) > 0 else shape + math.pi
    return math.cos(angle), math.sin(angle)


def _gaps(line: Line, points: np.ndarray, wordness: np.ndarray, cell: float) -> tuple:
    steps = (((points - line.origin) @ line.axis) / cell + 0.5).astype(int)
    between = np.bincount(steps, wordness) < 0
    between = np.concatenate(([False], between, [False]))
    changes = ((np.flatnonzero(between[1:] != between[:-1]) - 0.5) * cell).tolist()
    return tuple(zip(changes[::2], changes[1::2], strict=True))


def _height_quantiles(lines: list[Line], shares: tuple[float, ...]) -> list[float]:
    heights, letters = zip(
        *((line.height, line.length / line.height) for line in lines), strict=True
    )
    return np.quantile(heights, shares, weights=letters, method="inverted_cdf").tolist()


def _surroundings(lines: list[Line], margin: float, shape: tuple) -> tuple[int, int, int, int]:
    ends = np.array([line.at(along) for line in lines for along in (0, line.length)])
    left, top = np.maximum(ends.min(0) - margin, 0).astype(int).tolist()
    right, bottom = np.minimum(ends.max(0) + margin + 1, shape[::-1]).astype(int).tolist()
    return left, top, right, bottom

"""Finds text with the detector network."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ocr_bridge.detect import maps, scales
from ocr_bridge.detect.lines import Line, mended
from ocr_bridge.imaging import rescale
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.page import Box, Point

_BLANK = 10  # grey levels within which a row or column of the page is bare paper
_SURE = 0.3  # the mean core logit below which a blob is noise
_TWO_ROWS = 0.3  # text heights from a blob's middle, within which the core of a single line lies
_WHOLE = (slice(None),)


class LearnedDetector:
    def __init__(self, model: ModelFolder, threads: int) -> None:
        self._session = model.session("detector", threads)

    def find(self, grey: np.ndarray) -> list[Line]:
        return scales.body_text(self._look_at(grey), grey)

    def find_large(self, grey: np.ndarray, found: Sequence[Line]) -> list[Line]:
        return scales.large_text(self._look_at(grey, scales.SMALLEST), grey, found)

    def find_pale(self, grey: np.ndarray, pale: Sequence[Line]) -> list[Line]:
        """The lines that show when the page's contrast is stretched to suit these pale ones."""
        if not pale:
            return []
        longest = max(pale, key=lambda line: line.length)
        strip = longest.cut(grey, 0, longest.length, longest.height, 32)
        levels = np.interp(np.arange(256), cv2.minMaxLoc(strip)[:2], (0, 255))
        stretched = cv2.LUT(grey, levels.astype(np.uint8))
        lines = self._look_at(stretched)((0, 0, grey.shape[1], len(grey)), longest.scale)
        strongest = 2 * _contrast(grey, longest)
        return [line for line in lines if _contrast(grey, line) < strongest]

    def _look_at(self, grey: np.ndarray, smallest: float = 0) -> scales.Look:
        def look(area: Box, scale: float) -> list[Line]:
            left, top, right, bottom = area
            pixels = to_input(grey[top:bottom, left:right], scale)
            sides = bottom - top, right - left
            rows, columns = (math.ceil(side * scale / maps.STRIDE) for side in sides)
            above, below, before, after = _inked_part(pixels)
            inked = np.ascontiguousarray(pixels[None, None, above:below, before:after])
            [[scores]] = self._session.run(None, {"pixels": inked})[:1]
            scores = scores[:, : rows - above // maps.STRIDE, : columns - before // maps.STRIDE]
            corner = left + before / scale, top + above / scale
            return mended(lines_in(scores, maps.STRIDE / scale, corner, smallest))

        return look


def _contrast(grey: np.ndarray, line: Line) -> int:
    return int(np.ptp(line.cut(grey, 0, line.length, 0.6 * line.height, 12)))


def _inked_part(pixels: np.ndarray) -> tuple[int, int, int, int]:
    """The first and last rows and columns that are worth the network's time: not blank margins."""
    edges = []
    for axis in (1, 0):
        darkest, lightest = pixels.min(axis), pixels.max(axis)
        inked = np.flatnonzero(lightest - darkest > _BLANK) // 16
        first, last = (int(inked[0]), int(inked[-1])) if inked.size else (0, 0)
        edges += [16 * max(first - 1, 0), 16 * (last + 2)]
    above, below, before, after = edges
    return above, below, before, after


def to_input(grey: np.ndarray, scale: float) -> np.ndarray:
    """Scaled, at full contrast, and padded with its own paper to sides divisible by 16."""
    grey = rescale(grey, scale)
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    gain = 255 / max(lightest - darkest, 100)
    grey = cv2.convertScaleAbs(grey, alpha=gain, beta=255 - gain * lightest)
    below, beside = (-side % 16 for side in grey.shape)
    paper = float(np.median(grey[::8, ::8]))
    return cv2.copyMakeBorder(grey, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=paper)


def lines_in(scores: np.ndarray, cell: float, corner: Point, smallest: float = 0) -> list[Line]:
    """A line for each blob of the core map, whose cells are `cell` page pixels wide.

    Text under `smallest` of the network's pixels high is left out.
    """
    core = scores[maps.CORE] > 0
    count, labels = cv2.connectedComponents(core.view(np.uint8), connectivity=4)
    if count == 1:
        return []
    ys, xs = np.divmod(np.flatnonzero(core), core.shape[1])
    order = np.argsort(labels[ys, xs], kind="stable")
    ys, xs = ys[order], xs[order]
    values, points = scores[:, ys, xs], (np.stack([xs, ys], 1) + 0.5) * cell + corner
    edges = np.searchsorted(labels[ys, xs], np.arange(1, count + 1))
    sizes, (x, y) = np.diff(edges), points.T
    means = np.add.reduceat(values, edges[:-1], 1) / sizes
    moments = np.add.reduceat(np.stack([x, y, x * x, x * y, y * y]), edges[:-1], 1) / sizes
    heights = maps.USUAL_HEIGHT * np.exp(means[maps.SIZE]) * cell / maps.STRIDE
    spreads = _spreads(moments)
    axes = _axes(spreads, np.arctan2(means[maps.SIN], means[maps.COS]), heights)
    is_text = (means[maps.CORE] > _SURE) & (sizes * cell**2 > 0.05 * heights**2)
    is_thick = _thickness(spreads) > _TWO_ROWS * heights
    lines, scale = [], maps.STRIDE / cell
    for i in np.flatnonzero(is_text & (heights * scale > smallest)).tolist():
        blob = slice(edges[i], edges[i + 1])
        sureness, height = 1 / (1 + math.exp(-means[maps.CORE, i])), float(heights[i])
        for row in _rows(points[blob], axes[i], height) if is_thick[i] else _WHOLE:
            line = Line.through(points[blob][row], axes[i], height)
            gaps = _gaps(line, points[blob][row], values[maps.WORD, blob][row], cell)
            lines.append(replace(line, gaps=gaps, sureness=sureness, scale=scale))
    return lines


def _spreads(moments: np.ndarray) -> np.ndarray:
    """Each blob's variance in x and in y, and twice their covariance."""
    x, y, xx, xy, yy = moments
    return np.stack([xx - x * x, yy - y * y, 2 * (xy - x * y)])


def _thickness(spreads: np.ndarray) -> np.ndarray:
    """Each blob's standard deviation across its length."""
    wide, tall, slanting = spreads
    return np.sqrt(np.abs(wide + tall - np.hypot(wide - tall, slanting)) / 2)


def _rows(points: np.ndarray, axis: Point, height: float) -> Sequence[np.ndarray | slice]:
    """Which points are in each line of a blob. A brace or a large letter can join two into one."""
    below = Line.through(points, axis, height).place(points)[1] / height
    upper, lower = below < -_TWO_ROWS, below > _TWO_ROWS
    return [upper, lower] if min(upper.mean(), lower.mean()) > 0.3 else _WHOLE


def _axes(spreads: np.ndarray, directions: np.ndarray, heights: np.ndarray) -> list[Point]:
    """A long blob's own shape gives its slope best. The network says which end it starts at."""
    wide, tall, slanting = spreads
    across = wide - tall
    slopes = np.arctan2(slanting, across) / 2
    slopes += math.pi * (np.cos(slopes - directions) <= 0)
    angles = np.where(np.hypot(across, slanting) > (1.5 * heights) ** 2 / 12, slopes, directions)
    return list(zip(np.cos(angles).tolist(), np.sin(angles).tolist(), strict=True))


def _gaps(line: Line, points: np.ndarray, wordness: np.ndarray, cell: float) -> tuple:
    steps = (((points - line.origin) @ line.axis) / cell + 1.5).astype(int)
    between = np.bincount(steps, wordness, minlength=int(line.length / cell) + 4) < 0
    changes = (((between[1:] != between[:-1]).nonzero()[0] - 0.5) * cell).tolist()
    return tuple(zip(changes[::2], changes[1::2], strict=True))

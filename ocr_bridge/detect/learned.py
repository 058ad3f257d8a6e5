"""Finds text with the detector network."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ocr_bridge.detect import maps, scales
from ocr_bridge.detect.lines import Line
from ocr_bridge.imaging import rescale
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.page import Box

_SURE = 0.3  # the mean core logit below which a blob is noise


class LearnedDetector:
    def __init__(self, model: ModelFolder, threads: int) -> None:
        self._session = model.session("detector", threads)

    def find(self, grey: np.ndarray) -> list[Line]:
        return scales.body_text(self._look, grey)

    def find_large(self, grey: np.ndarray, found: Sequence[Line]) -> list[Line]:
        return scales.large_text(self._look, grey, found)

    def _look(self, grey: np.ndarray, area: Box, scale: float) -> list[Line]:
        left, top, right, bottom = area
        pixels = to_input(grey[top:bottom, left:right], scale)
        [[scores]] = self._session.run(None, {"pixels": pixels[None, None]})[:1]
        rows, columns = (
            math.ceil(side * scale / maps.STRIDE) for side in (bottom - top, right - left)
        )
        return lines_in(scores[:, :rows, :columns], maps.STRIDE / scale, (left, top))


def to_input(grey: np.ndarray, scale: float) -> np.ndarray:
    """Scaled, at full contrast, and padded with its own paper to sides divisible by 16."""
    grey = rescale(grey, scale)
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
            sureness = 1 / (1 + math.exp(-means[maps.CORE]))
            lines.append(replace(line, gaps=gaps, sureness=sureness, scale=maps.STRIDE / cell))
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

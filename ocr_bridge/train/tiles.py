"""Cuts the detector's training tiles out of a labelled page and draws their targets."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from ocr_bridge.detect import maps
from ocr_bridge.page import Page, Quad
from ocr_bridge.train.crops import height_of

TILE = 256
# Targets are bytes: the network's five maps, then how much each place counts. A size of 0 means
# that the labels give neither size nor word gaps there, and a direction of (0, 0) gives none.
WEIGHT = maps.CHANNELS
SIZE_STEPS = 48  # byte values to a unit of log size, around 128
# Words nearer than the first gap, in text heights, are one run; up to the second either will do.
LINK, MAYBE_LINK = 1.15, 1.8
_FINE = 4  # masks are drawn this much larger and averaged, for edges between pixels


def random_tile(
    rng: Random, grey: np.ndarray, page: Page, *, loose: bool = False, ignored: Sequence[Quad] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """A tile at a random scale and turn, and its targets.

    `loose` labels are hand-drawn boxes around whole lines: they show only where text is.
    """
    usual = float(np.median([height_of(word) for word in page.words])) if page.words else 16.0
    wanted = 7.5 * 5.5 ** (rng.random() ** 1.5) * (1.15 if loose else 1)
    scale = 1.0 if rng.random() < 0.3 and usual < 40 else min(wanted / usual, 3)
    size = max(1, round(page.width * scale)), max(1, round(page.height * scale))
    scaled = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)

    centre = [rng.uniform(min(side / 2, 90), max(side / 2, side - 90)) for side in size]
    if page.words and rng.random() < 0.4:
        centre = [scale * v + rng.uniform(-60, 60) for v in rng.choice(page.words).quad[0]]
    degrees: float = rng.choice((90, 180, 270)) if rng.random() < 0.27 else 0
    degrees += rng.gauss(0, 5) if loose and rng.random() < 0.4 else 0
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    matrix[:, 2] = np.round(TILE / 2 - matrix[:, :2] @ centre)
    border = rng.choice((cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE))
    ground = rng.choice((255, 255, 0, int(scaled[::8, ::8].mean())))
    tile = cv2.warpAffine(scaled, matrix, (TILE, TILE), borderMode=border, borderValue=ground)
    if rng.random() < 0.15:
        contrast = rng.uniform(0.45, 1)
        tile = cv2.convertScaleAbs(tile, alpha=contrast, beta=rng.random() * 255 * (1 - contrast))

    def moved(quads: Sequence[Quad]) -> np.ndarray:
        # Quads lie between pixels, and the matrix moves pixel centres.
        points = np.reshape(quads, (-1, 4, 2)) * np.divide(size, (page.width, page.height)) - 0.5
        return points @ matrix[:, :2].T + matrix[:, 2] + 0.5

    quads, lines = moved([word.quad for word in page.words]), [word.line for word in page.words]
    return tile, draw_targets(quads, lines, loose, moved(ignored))


def draw_targets(
    quads: np.ndarray, lines: Sequence[int], loose: bool, ignored: np.ndarray
) -> np.ndarray:
    side = TILE // maps.STRIDE
    targets = np.zeros((maps.CHANNELS + 1, side, side), np.uint8)
    targets[WEIGHT] = 128 if loose else 255  # real pages have some text that nobody labelled
    core, word = np.zeros((2, side * _FINE, side * _FINE), np.uint8)
    near = ((quads.max(1) > -60) & (quads.min(1) < TILE + 60)).all(1)
    quads, lines = quads[near], np.asarray(lines)[near].tolist()
    heights = np.maximum(np.linalg.norm(quads[:, 3] - quads[:, 0], axis=1), 1)
    axes = quads[:, 1] - quads[:, 0]
    axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-6)
    sizes = np.clip(128 + SIZE_STEPS * np.log(heights / maps.USUAL_HEIGHT), 1, 255) * (not loose)
    values = np.column_stack([sizes, 128 + 127 * axes]).round().tolist()
    # A dot or an "l" is widened, so that it leaves more than a pixel on the map.
    short = np.maximum(0.4 * heights - np.linalg.norm(quads[:, 1] - quads[:, 0], axis=1), 0) / 2
    grow = np.where(loose, -0.2 * heights, 0) + short
    quads = quads + (axes * grow[:, None])[:, None] * np.array([-1, 1, 1, -1])[:, None]
    cores = _bands(quads, 0.2 if loose else maps.CORE_SHARE)
    bodies = _bands(quads, 0.7)

    for quad in ignored:
        _fill(targets[WEIGHT], quad, 0)
    if loose:
        reach = (axes * 0.6 * heights[:, None])[:, None] * np.array([-1, 1, 1, -1])[:, None]
        for quad in _bands(quads + reach, 0.8):
            _fill(targets[WEIGHT], quad, 0)
    for i, quad in enumerate(cores):
        _fill(core, quad, 255, _FINE)
        _fill(word, bodies[i], 255, _FINE)
        painted = [bodies[i]]
        if loose:
            _fill(targets[WEIGHT], quad, 128)
        elif i and lines[i] == lines[i - 1]:
            gap = math.dist(cores[i - 1, 1], quad[0]) / heights[i - 1 : i + 1].mean()
            if gap < LINK:
                _fill(core, _bridge(cores[i - 1], quad), 255, _FINE)
                painted.append(_bridge(bodies[i - 1], bodies[i]))
            elif gap < MAYBE_LINK:
                _fill(targets[WEIGHT], _bridge(bodies[i - 1], bodies[i]), 0)
        for shape in painted:
            for channel, value in zip((maps.SIZE, maps.COS, maps.SIN), values[i], strict=True):
                _fill(targets[channel], shape, value)
    for channel, mask in ((maps.CORE, core), (maps.WORD, word)):
        targets[channel] = cv2.resize(mask, (side, side), interpolation=cv2.INTER_AREA)
    if loose:
        targets[maps.CORE][cv2.dilate(targets[maps.CORE], np.ones((2, 2))) > 0] = 255
    return targets


def _bands(quads: np.ndarray, share: float) -> np.ndarray:
    """The middle `share` of each quad's height."""
    return quads + (quads[:, ::-1] - quads) * (1 - share) / 2


def _bridge(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.array([left[1], right[0], right[3], left[2]])


def _fill(plane: np.ndarray, quad: np.ndarray, value: float, fine: int = 1) -> None:
    corners = (quad * (16 * fine / maps.STRIDE) - 8).astype(np.int32)
    cv2.fillConvexPoly(plane, corners, value, cv2.LINE_8, 4)

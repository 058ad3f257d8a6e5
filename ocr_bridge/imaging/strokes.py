"""Pen strokes drawn as a picture, at one size of writing whatever units they were recorded in."""

from collections.abc import Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ocr_bridge.imaging.pixels import Pixels

# The points of one stroke in the order written, as (points, 2): x to the right and y downward.
Stroke: TypeAlias = NDArray[np.float64]

# In pixels: the height of a typical up or down stroke, the pen's width and the paper around it all.
STROKE_HEIGHT = 28
PEN_WIDTH = 2.5
MARGIN = 6
LONGEST_SIDE = 4000
# OpenCV's pens are whole pixels wide, so the picture is drawn larger and then reduced.
OVERSAMPLING = 2
SUBPIXEL_BITS = 4
# In pixels: a lower piece of ink is a dot or a dash. A line has the ink of about two letters.
LOWEST_LETTER = 20
LEAST_INK_OF_A_LINE = 6 * STROKE_HEIGHT * PEN_WIDTH
STEEPEST_LINE = 0.5


def draw_strokes(strokes: Sequence[ArrayLike], pen_width: float = PEN_WIDTH) -> Pixels:
    """Black ink on white paper. A word, a line and a whole page get letters of the same size."""
    paths = [np.asarray(stroke, np.float64) for stroke in strokes]
    points = np.concatenate(paths)
    corner, extent = points.min(0), np.ptp(points, axis=0)
    scale = STROKE_HEIGHT / _writing_size(paths, float(extent.max()))
    width, height = np.ceil(extent * scale + 2 * MARGIN).astype(int).tolist()
    paper = np.full((height * OVERSAMPLING, width * OVERSAMPLING), 255, np.uint8)
    # The last point is repeated so that a stroke of one point, such as the dot of an i, is drawn.
    placed = [(np.vstack([path, path[-1:]]) - corner) * scale + MARGIN for path in paths]
    fixed_point = [
        np.round(path * OVERSAMPLING * 2**SUBPIXEL_BITS).astype(np.int32) for path in placed
    ]
    thickness = max(1, round(pen_width * OVERSAMPLING) - 1)  # OpenCV draws one pixel more.
    cv2.polylines(paper, fixed_point, False, (0,), thickness, cv2.LINE_8, SUBPIXEL_BITS)
    return np.asarray(cv2.resize(paper, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def has_several_lines(drawn: Pixels) -> bool:
    """Whether some letters that `draw_strokes` drew lie wholly below others.

    Height cannot tell: one word with long loops is taller than two lines of small writing.
    """
    _, _, stats, centres = cv2.connectedComponentsWithStats((drawn < 128).astype(np.uint8))
    pieces = np.hstack([stats, centres])[1:]  # The first is the paper.
    _, top, _, height, ink, x, y = pieces[pieces[:, cv2.CC_STAT_HEIGHT] >= LOWEST_LETTER].T
    ink_above, is_below = 0.0, np.zeros(len(ink), bool)
    for piece in range(len(ink)):
        is_off_the_line = y - y[piece] > STEEPEST_LINE * abs(x - x[piece])
        is_under = is_off_the_line & (top >= top[piece] + height[piece])
        ink_above += ink[piece] * is_under.any()
        is_below |= is_under
        if min(ink_above, ink[is_below].sum()) > LEAST_INK_OF_A_LINE:
            return True
    return False


def _writing_size(paths: list[Stroke], longest_side: float) -> float:
    """How far the pen typically moves up or down before it turns back."""
    across, down = (np.concatenate([_swings(path[:, axis]) for path in paths]) for axis in (0, 1))
    sizes = [longest_side * STROKE_HEIGHT / LONGEST_SIDE]
    if down.size:  # Weighting by length keeps a shaky hand's many tiny turns from counting.
        sizes.append(float(np.quantile(down, 0.5, weights=down, method="inverted_cdf")))
    if across.size:  # A dash has no height to go by.
        sizes.append(float(np.median(across)) / 2)
    return max(sizes) or 1.0


def _swings(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distances covered along one axis between changes of direction."""
    steps = np.diff(positions)
    steps = steps[steps != 0]
    if not steps.size:
        return steps
    turns = np.flatnonzero(np.diff(np.sign(steps), prepend=0))
    return np.abs(np.add.reduceat(steps, turns))

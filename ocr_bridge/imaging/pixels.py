"""Geometry on decoded images."""

import math
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from ocr_bridge.page import Quad

# Height x width for grey, height x width x 3 for RGB.
Pixels: TypeAlias = NDArray[np.uint8]

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def to_grey(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def turn(image: Pixels, clockwise_degrees: int) -> Pixels:
    """Turn by a multiple of 90 degrees."""
    degrees = clockwise_degrees % 360
    if degrees % 90:
        raise ValueError(f"Cannot turn by {clockwise_degrees} degrees, only by quarter turns.")
    return cast(Pixels, cv2.rotate(image, TURNS[degrees])) if degrees else image


def rescale(image: Pixels, scale: float) -> Pixels:
    while scale <= 0.5 and min(image.shape[:2]) > 1:  # Halving is far quicker than other ratios.
        even = image[: image.shape[0] & ~1, : image.shape[1] & ~1]
        image = cast(Pixels, cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        scale *= 2
    if scale == 1 or min(image.shape[:2]) * scale < 1:
        return image
    method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    return cast(Pixels, cv2.resize(image, None, fx=scale, fy=scale, interpolation=method))


def cut(image: Pixels, quad: Quad, margin: float = 0.0) -> Pixels:
    """Cut a quad out and level it, with `margin` times its height added on every side.

    The order of the corners alone says which way is up, so a tall "1" stays upright.
    Corners lie between pixels: (0, 0) to (2, 2) holds four of them.
    """
    a, b, c, d = quad
    width = max(1, round((math.dist(a, b) + math.dist(d, c)) / 2))
    height = max(1, round((math.dist(a, d) + math.dist(b, c)) / 2))
    pad = round(margin * height)
    if a[1] == b[1] <= c[1] == d[1] and a[0] == d[0] <= b[0] == c[0]:
        left, top = round(a[0]) - pad, round(a[1]) - pad
        return _window(image, left, top, left + width + 2 * pad, top + height + 2 * pad)
    level = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) + pad
    crop_to_image = cv2.getPerspectiveTransform(level - 0.5, np.array(quad, np.float32) - 0.5)
    crop = cv2.warpPerspective(
        image,
        crop_to_image,
        (width + 2 * pad, height + 2 * pad),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cast(Pixels, crop)


def _window(image: Pixels, left: int, top: int, right: int, bottom: int) -> Pixels:
    """A copy of the rectangle, with the edge repeated where it leaves the image."""
    height, width = image.shape[:2]
    if left >= 0 and top >= 0 and right <= width and bottom <= height:
        return image[top:bottom, left:right].copy()
    rows = np.arange(top, bottom).clip(0, height - 1)
    columns = np.arange(left, right).clip(0, width - 1)
    return image[np.ix_(rows, columns)]

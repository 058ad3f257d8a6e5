"""Turns colour to grey without losing text that differs from its ground only in hue.

Red on green can have the same brightness, and so vanish in the usual conversion. As in
contrast-preserving decolorization (Lu, Xu and Jia, 2012), a few mixes of the channels are tried on
a sample of the edges, and the one that loses the fewest is used.
"""

import math
from typing import cast

import cv2
import numpy as np

from ocr_bridge.imaging.pixels import Pixels, to_grey

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# Brightness alone, and then half of it with half of red, of green or of blue.
_MIXES = np.vstack([_LUMA, (_LUMA + np.eye(3, dtype=np.float32)) / 2])
SAMPLES = 40_000  # pixels
# An edge changes some channel by this many levels, and is lost if grey keeps less than this share.
EDGE, KEPT_SHARE = 64, 0.2
# Another mix must bring back this many edges, and this many for each that it loses.
LEAST_GAIN, GAIN_PER_LOSS = 12, 10


def decolorize(image: Pixels) -> Pixels:
    if image.ndim == 2:
        return image
    edges, strengths = _edges(image)
    kept = np.abs(edges @ _MIXES.T) > KEPT_SHARE * strengths[:, None]
    by_luma = kept[:, :1]
    gains = (kept & ~by_luma).sum(0) - GAIN_PER_LOSS * (by_luma & ~kept).sum(0)
    if gains.max() < LEAST_GAIN:
        return to_grey(image)
    return cast(Pixels, cv2.transform(image, _MIXES[gains.argmax(), None]))


def _edges(image: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """The steps in colour between neighbours on a sparse grid, and each one's largest channel."""
    stride = math.ceil(math.sqrt(image.shape[0] * image.shape[1] / SAMPLES))
    steps = np.diff(image[::stride, ::stride].astype(np.int16), axis=1).reshape(-1, 3)
    red, green, blue = np.abs(steps).T
    strengths = np.maximum(np.maximum(red, green), blue)
    is_edge = strengths > EDGE
    return steps[is_edge], strengths[is_edge]

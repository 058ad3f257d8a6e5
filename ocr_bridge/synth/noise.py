"""Random fields, cut from one table because drawing fresh numbers would cost more than the page."""

from functools import cache
from random import Random

import cv2
import numpy as np

_SIDE = 1536


@cache
def _table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((_SIDE, _SIDE), np.float32)


def clouds(rng: Random, shape: tuple[int, ...], grain: float, tall: float = 1.0) -> np.ndarray:
    """Noise with a spread of about one, in blobs `grain` pixels wide and `tall` times as high."""
    rows = min(int(shape[0] / (grain * tall)) + 2, _SIDE)
    columns = min(int(shape[1] / grain) + 2, _SIDE)
    y, x = rng.randint(0, _SIDE - rows), rng.randint(0, _SIDE - columns)
    cut = _table()[y : y + rows, x : x + columns]
    if grain > 16:  # a linear stretch alone would leave a visible grid
        cut = cv2.resize(cut, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    return cv2.resize(cut, (shape[1], shape[0]))

"""A real crop as another hand, pen or scanner might have made it."""

from random import Random

import cv2
import numpy as np

from ocr_bridge.synth.damage import blur
from ocr_bridge.synth.noise import clouds


def distorted(rng: Random, grey: np.ndarray, border: int, strength: float) -> np.ndarray:
    """`border` pixels on each side are surroundings, which a looser cut would take in."""
    crop = _recut(rng, grey, border, strength)
    height = crop.shape[0]
    if rng.random() < 0.5 * strength:
        spread = rng.choice((cv2.erode, cv2.dilate))(crop, np.ones((2, 2), np.uint8))
        share = rng.random() * min(1, height / 32)
        crop = cv2.addWeighted(crop, 1 - share, spread, share, 0)
    if rng.random() < 0.25 * strength:
        crop = blur(crop, 0.3 + rng.uniform(0, 0.025) * height)
    if rng.random() < 0.5 * strength:
        curve = 255 * np.linspace(0, 1, 256) ** (2 ** rng.uniform(-0.8, 1))
        crop = cv2.LUT(crop, curve.astype(np.uint8))
    if rng.random() < 0.3 * strength:
        grain = clouds(rng, crop.shape, rng.uniform(1, 3)) * (rng.uniform(0, 0.3) * crop.std())
        crop = np.clip(crop + grain, 0, 255).astype(np.uint8)
    return crop


def _recut(rng: Random, grey: np.ndarray, border: int, strength: float) -> np.ndarray:
    """Other margins, slant and tilt, and a gentle ripple."""
    height, width = (side - 2 * border for side in grey.shape)

    def margin(least: float, most: float) -> float:
        return strength * height * rng.uniform(least, most)

    # Surroundings hold the next word, and a model that is taught to ignore it drops real letters.
    left, right = (margin(0, 0.12 if border else 0.3) for _ in range(2))
    top, bottom = (margin(-0.07, 0.16) for _ in range(2))
    slant = strength * rng.gauss(0, 0.2) * (rng.random() < 0.6)
    room = abs(slant) * height / (6 if border else 3)
    xs = np.arange(-left - room, width + right + room, dtype=np.float32)[None]
    ys = np.arange(-top, height + bottom, dtype=np.float32)[:, None]
    tilt = margin(-0.15, 0.15) / max(width, 3 * height)
    across = border + xs + slant * (ys - height / 2)
    down = border + ys + tilt * (xs - width / 2)
    if rng.random() < 0.5 * strength:
        for axis in (across, down):
            axis += clouds(rng, axis.shape, height * rng.uniform(0.3, 0.7)) * margin(0, 0.045)
    paper = float(np.median(grey[::2, ::2]))
    return cv2.remap(grey, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_CONSTANT, paper)

"""Cuts a loose crop down to its writing, which would otherwise be too small in a strip to read."""

import cv2
import numpy as np


def trim(grey: np.ndarray) -> np.ndarray:
    """Without its empty margins and the rules along them. A tight crop is left as it is."""
    height = len(grey)
    if height < 24:
        return grey
    left, top, right, bottom = _blobs(grey).T
    if len(top) < 2:
        return grey
    # Dots and accents lie near the letters. Specks that lie further off are not text.
    letters = bottom - top >= 0.3 * (bottom - top).max()
    first, last = top[letters].min(), bottom[letters].max()
    near = (bottom > first - 0.3 * (last - first)) & (top < last + 0.2 * (last - first))
    first, last, start, end = (
        top[near].min(),
        bottom[near].max(),
        left[near].min(),
        right[near].max(),
    )
    # The margins of a short mark are all that tell "o" from "O", or a comma from a quote.
    if not 8 <= last - first <= 0.66 * height or end - start < 2 * (last - first):
        return grey
    margin = max(2, round(0.17 * (last - first)))
    return grey[
        max(first - margin, 0) : last + margin, max(start - 2 * margin, 0) : end + 2 * margin
    ]


def _blobs(grey: np.ndarray) -> np.ndarray:
    """The left, top, right and bottom of each patch of ink that is not a rule or a frame."""
    height, width = grey.shape
    contrast = cv2.absdiff(grey, np.full_like(grey, np.median(grey[::2, ::2])))
    level, _ = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)
    ink = (contrast > max(0.6 * level, 8)).view(np.uint8)
    left, top, across, down, area = cv2.connectedComponentsWithStats(ink)[2][1:].T
    right, bottom = left + across, top + down
    at_edge = np.min([left, top, width - right, height - bottom], axis=0) < 2
    # A short stroke away from the edges is a minus, or half of an equals sign.
    flat = (across > 5 * down) & (down < 0.1 * height) & (at_edge | (across > 0.7 * height))
    long = (across > 1.5 * height) | (down > 0.5 * height) & (across < 0.1 * height)
    frame = at_edge & long & (area < 0.06 * height * (across + down))
    return np.stack([left, top, right, bottom], 1)[~flat & ~frame]

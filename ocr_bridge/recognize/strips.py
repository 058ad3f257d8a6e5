"""Turns a crop into what the recogniser network takes."""

import cv2
import numpy as np

HEIGHT = 32
FRAME = 4  # columns to each step of the network's output
PADDING = 128
WIDEST = 16_000  # about a thousand letters; a sliver of an image must not take gigabytes
# Contrast is stretched from at least this many grey levels, so blank paper stays blank.
_LEAST_RANGE = 48


def to_strip(grey: np.ndarray, stretch: float = 1.0) -> np.ndarray:
    """`HEIGHT` rows at full contrast, `stretch` times as wide as the crop's own proportions."""
    rows, columns = grey.shape
    size = min(max(FRAME, round(columns * stretch * HEIGHT / rows)), WIDEST), HEIGHT
    strip = cv2.resize(
        grey, size, interpolation=cv2.INTER_AREA if rows > HEIGHT else cv2.INTER_LINEAR
    )
    darkest, lightest, _, _ = cv2.minMaxLoc(strip)
    gain = 255 / max(lightest - darkest, _LEAST_RANGE)
    return cv2.convertScaleAbs(strip, alpha=gain, beta=255 - gain * lightest)


def stack(strips: list[np.ndarray], width: int) -> np.ndarray:
    """A batch (strips, 1, HEIGHT, width), padded on the right."""
    batch = np.full((len(strips), 1, HEIGHT, width), PADDING, np.uint8)
    for slot, strip in zip(batch, strips, strict=True):
        slot[0, :, : strip.shape[1]] = strip
    return batch

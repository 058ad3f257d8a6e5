"""What printers, copiers, faxes, scanners and cameras do to ink.

Between steps an image is float32 from 0 to 1: coverage while it is ink, then brightness.
"""

from random import Random

import cv2
import numpy as np

from ocr_bridge.synth.noise import clouds


def blur(image: np.ndarray, across: float, down: float | None = None) -> np.ndarray:
    down = down or across
    return cv2.GaussianBlur(
        image, (int(across * 4 + 2) | 1, int(down * 4 + 2) | 1), across, None, down
    )


def photocopy(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Black and white only: strokes swell, thin out and break, and a fax turns them to steps."""
    shape, spread = ink.shape, 0.5 + 1.5 * rng.random() ** 1.3
    ink = blur(ink, spread * rng.uniform(0.8, 1.25), spread)
    # The threshold follows the strength of nearby strokes, so that light type breaks but stays.
    peak = cv2.resize(cv2.dilate(ink, np.ones((4, 4)))[::4, ::4], None, fx=0.5, fy=0.5)
    peak = cv2.resize(cv2.blur(cv2.dilate(peak, np.ones((3, 3))), (3, 3)), shape[::-1])
    level = np.clip(
        rng.uniform(0.2, 0.78) + clouds(rng, shape, 110) * rng.uniform(0, 0.1), 0.18, 0.8
    )
    rough = clouds(rng, shape, rng.uniform(1.5, 4)) * rng.uniform(0.03, 0.3)
    rough += clouds(rng, shape, rng.uniform(6, 14)) * (0.25 * rng.random() ** 2)
    excess = ink * (1 + rough) - level * np.maximum(peak, 0.4)
    if rng.random() < 0.4:
        across = rng.uniform(0.5, 0.9)
        down = rng.choice((across, max(across / 2, 0.36)))
        dots = (cv2.resize(excess, None, fx=across, fy=down) > 0).astype(np.float32)
        return cv2.resize(dots, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return np.clip(excess * 12 + 0.5, 0, 1)


def wear(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Grey print: ink that spreads or starves, fades in patches, and streaks from a worn head."""
    if rng.random() < 0.15:
        ink = blur(ink, 0.8) ** 2
    elif rng.random() < 0.5:
        ink = np.clip(
            blur(ink, rng.uniform(0.5, 1.2)) * rng.uniform(1, 2.2) - rng.uniform(0, 0.25), 0, 1
        )
    for grain, tall, most in ((2.5, 1, 0.35), (40, 1, 0.25), (2.5, 200, 0.45), (300, 0.01, 0.25)):
        if rng.random() < 0.35:
            fading = clouds(rng, ink.shape, grain, tall) * (most * rng.random())
            ink = ink * np.clip(0.9 + fading, 0.15, 1)
    return ink


def shrink(image: np.ndarray, rng: Random, side: int) -> np.ndarray:
    """Sample at the final resolution, with a good filter or a careless one."""
    if rng.random() < 0.6:
        return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    softened = blur(image, max(0.3, rng.uniform(0.15, 0.4) * image.shape[0] / side))
    return cv2.resize(softened, (side, side))


def on_paper(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Grey ink on grainy paper, with the other side showing through."""
    shape = ink.shape
    if rng.random() < 0.2:
        side, most = rng.choice(((-1, 0.2), (-1, 0.2), (1, 0.09)))  # its back, or the next sheet
        behind = blur(np.roll(ink[:, ::side], rng.randrange(shape[0]), 0), rng.uniform(0.7, 1.6))
        ink = np.maximum(ink, behind * rng.uniform(0.03, most))
    contrast = 1 - 0.7 * rng.random() ** 1.8
    paper = rng.uniform(0.7, 1.03) + clouds(rng, shape, rng.uniform(1.5, 6)) * (
        0.03 * rng.random() ** 2
    )
    return paper * (1 - contrast * ink)


def surround(image: np.ndarray, rng: Random, paper: np.ndarray) -> np.ndarray:
    """Put a table top, a cloth or a scanner's lid wherever `paper` is zero."""
    ground = np.full_like(image, rng.random())
    for grain in (2, 5, 14, 60):
        if rng.random() < 0.5:
            stripes = rng.choice((1, 1, 0.3, 12)) if grain > 2 else 1
            ground += clouds(rng, image.shape, grain, stripes) * rng.uniform(0, 0.16)
    return image * paper + ground * (1 - paper)


def light(image: np.ndarray, rng: Random) -> np.ndarray:
    """Uneven light, creases and the edge of a shadow."""
    height, width = shape = image.shape
    gain = 0.9 + clouds(rng, shape, rng.uniform(0.15, 0.8) * width) * rng.uniform(0, 0.14)
    for _ in range(rng.choice((0, 1, 2, 4))):
        shade = np.zeros(shape, np.float32)
        corners = [(rng.uniform(-1, 2) * width, rng.uniform(-1, 2) * height) for _ in range(3)]
        if rng.random() < 0.5:
            cv2.fillConvexPoly(shade, np.array(corners, np.int32), 1.0)
        else:
            cv2.polylines(shade, [np.array(corners, np.int32)], True, 1.0, rng.randint(1, 3))
        gain *= 1 - cv2.blur(shade, (rng.choice((2, 3, 9, 25)),) * 2) * (0.5 * rng.random() ** 2)
    return image * gain


def capture(image: np.ndarray, rng: Random, text_height: float, harshness: float) -> np.ndarray:
    """Lens, sensor and JPEG, to 8 bits. Blur is kept in proportion so that text stays legible."""
    if rng.random() < harshness:
        most = max(0.45, 0.06 * text_height)
        image = blur(image, rng.uniform(0.3, most), rng.uniform(0.3, most))
    if rng.random() < 0.3:
        image = image + (image - blur(image, rng.uniform(0.8, 2))) * rng.uniform(0.2, 1.3)
    if rng.random() < harshness:
        spread = 0.012 + 0.2 * float(image[::4, ::4].std()) * min(1, text_height / 30)
        image = image + clouds(rng, image.shape, rng.choice((1, 1.6))) * (spread * rng.random())
    pixels = (np.clip(image, 0, 1) ** rng.uniform(0.7, 1.4) * 255).astype(np.uint8)
    if rng.random() < harshness:
        quality = rng.randint(45 if text_height < 13 else 20, 92)
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return pixels


def worsen(pixels: np.ndarray, rng: Random, text_height: float, scale: float = 1.0) -> np.ndarray:
    """A real grey image as a worse camera would have seen it, at `scale` times its size."""
    size = [max(1, round(side * scale)) for side in pixels.shape[::-1]]
    image = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    if rng.random() < 0.5:
        image = light(image, rng)
    return capture(image, rng, text_height * scale, 0.5)

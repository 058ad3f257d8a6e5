"""Every way of storing a picture becomes upright 8-bit grey or RGB."""

import struct
from contextlib import suppress
from typing import cast

import cv2
import numpy as np
from PIL import ExifTags, Image

from ocr_bridge.imaging.pixels import Pixels, to_grey, turn
from ocr_bridge.limits import check_image_size

# EXIF orientation: whether to mirror left to right, and the clockwise turn after that.
UPRIGHT = False, 0
ORIENTATIONS = {
    2: (True, 0),
    3: (False, 180),
    4: (True, 180),
    5: (True, 270),
    6: (False, 90),
    7: (True, 90),
    8: (False, 270),
}
WHITE_IS_ZERO = 0
BAND_ROWS = 64


def upright_pixels(picture: Image.Image) -> Pixels:
    check_image_size(*picture.size)
    # Loading comes first: the TIFF and HEIC readers orient the pixels and drop the tag.
    picture.load()
    image = drop_unused_colour(_eight_bit(picture))
    if (size := _square_size(picture)) != picture.size:
        check_image_size(*size)
        image = cast(Pixels, cv2.resize(image, size, interpolation=cv2.INTER_LINEAR))
    mirrored, degrees = orientation(picture)
    return turn(cast(Pixels, cv2.flip(image, 1)) if mirrored else image, degrees)


def orientation(picture: Image.Image) -> tuple[bool, int]:
    with suppress(SyntaxError, ValueError, struct.error):  # Broken EXIF does not spoil a picture.
        return ORIENTATIONS.get(picture.getexif().get(ExifTags.Base.Orientation, 1), UPRIGHT)
    return UPRIGHT


def resolution(picture: Image.Image) -> tuple[float, float] | None:
    """Dots per inch across and down, when the file states something believable."""
    across, down = map(float, picture.info.get("dpi", (0, 0)))
    return (across, down) if 50 <= across <= 4800 and 50 <= down <= 4800 else None


def _square_size(picture: Image.Image) -> tuple[int, int]:
    """The size with square pixels. A standard fax has half as many rows to the inch as columns."""
    across, down = resolution(picture) or (1, 1)
    if picture.format != "TIFF" or 0.8 < across / down < 1.25:
        return picture.size
    finest = max(across, down)
    return round(picture.width * finest / across), round(picture.height * finest / down)


def _eight_bit(picture: Image.Image) -> Pixels:
    if picture.mode.startswith(("I", "F")):
        return _scale_down(picture)
    if picture.has_transparency_data:
        return _flatten(picture.convert("RGBA"))
    mode = "L" if picture.mode in ("1", "L") else "RGB"
    return np.array(picture if picture.mode == mode else picture.convert(mode))


def _scale_down(picture: Image.Image) -> Pixels:
    """Scanners put 10, 12 or 16 bits in the same field, so the brightest value sets the range."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0).clip(0)
    brightest = float(values.max())
    white = 1 if brightest <= 1 else 2 ** max(8, int(brightest).bit_length()) - 1
    grey = cast(Pixels, cv2.convertScaleAbs(values, alpha=255 / white))
    inverted = picture.getexif().get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO
    return ~grey if inverted else grey


def _flatten(picture: Image.Image) -> Pixels:
    """Put clear pixels on white, unless all that is drawn is light, such as white lettering."""
    rgba = np.asarray(picture)
    drawn = to_grey(rgba)[rgba[..., 3] > 127]
    all_light = drawn.size > 0 and drawn.mean() > 160 and (drawn < 128).mean() < 0.001
    background = Image.new("RGBA", picture.size, "black" if all_light else "white")
    return np.array(Image.alpha_composite(background, picture).convert("RGB"))


def drop_unused_colour(image: Pixels) -> Pixels:
    bands = (image[top : top + BAND_ROWS] for top in range(0, len(image), BAND_ROWS))
    if image.ndim == 3 and all(map(_is_grey, bands)):
        return to_grey(image)
    return image


def _is_grey(image: Pixels) -> bool:
    red, green, blue = cv2.split(image)
    return np.array_equal(red, green) and np.array_equal(red, blue)

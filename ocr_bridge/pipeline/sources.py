"""Whatever a program holds a page in, as an open file that can be handed to the jail."""

import io
import os
import tempfile
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

from ocr_bridge.errors import BadFile
from ocr_bridge.limits import MAX_CROP_BYTES, check_file_size, check_image_size, open_file

if TYPE_CHECKING:
    from numpy import ndarray
    from PIL.Image import Image

# A file's path or its bytes, or a picture: a Pillow image, or an array of grey, RGB or RGBA pixels.
Source: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | Image | ndarray"


def open_source(source: Source) -> BinaryIO:
    if isinstance(source, str | os.PathLike):
        return open_file(os.fspath(source))
    data = _contents(source)
    check_file_size(len(data))
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return cast(BinaryIO, file)


def crop_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        with open_source(source) as file:
            data = file.read(MAX_CROP_BYTES + 1)
    else:
        data = _contents(source)
    if len(data) > MAX_CROP_BYTES:
        raise BadFile(f"A crop may be up to {MAX_CROP_BYTES // 2**20} MB.")
    return data


def _contents(source: Source) -> bytes:
    """A picture becomes a TIFF, which holds pixels of any kind as they are."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    from PIL import Image, ImageOps

    picture = source if isinstance(source, Image.Image) else _from_array(source)
    if not all(picture.size):
        raise BadFile("The image has no pixels.")
    check_image_size(*picture.size)
    picture = ImageOps.exif_transpose(picture)
    picture = picture.convert("RGBA") if picture.has_transparency_data else picture
    picture.save(file := io.BytesIO(), "TIFF", compression="raw")
    return file.getvalue()


def _from_array(source: object) -> "Image":
    import numpy as np
    from PIL import Image

    if not hasattr(source, "__array__"):
        kind = type(source).__name__
        raise TypeError(f"Expected a path, bytes, a Pillow image or an array, not {kind}.")
    pixels = np.asarray(source)
    pixels = pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise BadFile(f"An array of pixels is height by width by 1, 3 or 4, not {pixels.shape}.")
    if pixels.dtype != np.uint8 and pixels.size:
        brightest = float(np.nanmax(pixels))
        white = 1 if brightest <= 1 else max(255, brightest)
        pixels = (np.nan_to_num(pixels / white).clip(0, 1) * 255).round()
    return Image.fromarray(pixels.astype(np.uint8))

"""Pixels to bytes and back, and what kind of file some bytes are."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

import cv2
from PIL import Image

from ocr_bridge.errors import BadFile, NotInstalled, OcrError, pip_install
from ocr_bridge.imaging.modes import upright_pixels
from ocr_bridge.imaging.pixels import Pixels, cut
from ocr_bridge.imaging.strokes import draw_strokes
from ocr_bridge.limits import MAX_INK_BYTES
from ocr_bridge.page import Quad

# Pillow would refuse a 200-megapixel phone photo. `check_image_size` holds the limit instead.
Image.MAX_IMAGE_PIXELS = None

PDF, ZIP, UNKNOWN = "application/pdf", "application/zip", "application/octet-stream"
INKML = "application/inkml+xml"
# Room for the comments, such as a licence, that may come before InkML's first element.
SIGNATURE_BYTES = 65_536
SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/webp": rb"RIFF....WEBP",
    "image/tiff": rb"II[*+]\0|MM\0[*+]",
    "image/avif": rb"....ftypavi[fs]",
    "image/heif": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "image/gif": rb"GIF8[79]a",
    "image/bmp": rb"BM....\0\0\0\0",
    ZIP: rb"PK(\x03\x04|\x05\x06)",
    # XML with an <ink> element. In UTF-16 there is a zero byte beside each letter.
    INKML: rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*(<.*?)?<([\w\0]+:)?\0?i\0?n\0?k\0?[\s/>]",
    # Readers of PDF accept anything before the header, as long as that is in the first kilobyte.
    PDF: rb".{0,1018}?%PDF-\d",
}
# Up to this many pixels a PNG is about as small as a JPEG, and every one of them counts.
LOSSLESS_PIXELS = 2_000
# A larger page would be a PNG too heavy for a browser. An A4 page at 600 dpi is within this.
MOST_LOSSLESS_PIXELS = 36_000_000
JPEG_QUALITY = 92
CROP_MARGIN = 0.2


def media_type(data: bytes) -> str:
    """Tell the kind of a file from how it begins."""
    head = data[:SIGNATURE_BYTES]
    return next((kind for kind, mark in SIGNATURES.items() if re.match(mark, head, re.S)), UNKNOWN)


def is_lossless_webp(file: BinaryIO) -> bool:
    return b"VP8L" in file.read(1024)


def encode(image: Pixels, *, lossless: bool = False) -> bytes:
    """PNG if asked for, and for tiny or black-and-white images; else fine JPEG. No metadata."""
    if image.ndim == 3:
        image = cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    if is_bilevel(image):
        suffix, options = ".png", [cv2.IMWRITE_PNG_BILEVEL, 1]
    elif image.shape[0] * image.shape[1] <= (MOST_LOSSLESS_PIXELS if lossless else LOSSLESS_PIXELS):
        suffix, options = ".png", []
    else:
        suffix, options = ".jpg", [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
    return cv2.imencode(suffix, image, options)[1].tobytes()


def encode_crops(image: Pixels, quads: Iterable[Quad], *, lossless: bool = False) -> list[bytes]:
    """Words as people are shown them, with a little of their surroundings."""
    return [encode(cut(image, quad, CROP_MARGIN), lossless=lossless) for quad in quads]


def is_bilevel(image: Pixels) -> bool:
    return image.ndim == 2 and not cv2.countNonZero(cv2.inRange(image, (1,), (254,)))


def decode(data: bytes) -> Pixels:
    """The first picture in an image file, upright, or the strokes of an InkML file, drawn."""
    with damage_as_bad_file("image"):
        return upright_pixels(open_picture(io.BytesIO(data), media_type(data)))


def open_picture(file: BinaryIO, kind: str) -> Image.Image:
    """Read the header, with the one decoder that the signature calls for."""
    if kind == INKML:
        from ocr_bridge.imaging.inkml import read_inkml  # Only pen strokes need an XML parser.

        return Image.fromarray(draw_strokes(read_inkml(file.read(MAX_INK_BYTES + 1))))
    family, _, name = kind.partition("/")
    if family != "image":
        raise BadFile(
            "This is not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image, or InkML."
        )
    if name == "heif":
        try:
            import pillow_heif
        except ModuleNotFoundError:
            install = pip_install("pillow-heif")
            raise NotInstalled(f"HEIC photos need an optional package: {install}") from None
        pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False)
    return Image.open(file, formats=[name.upper()])


@contextmanager
def damage_as_bad_file(noun: str) -> Iterator[None]:
    """Decoders raise nearly anything on damaged input, from SyntaxError to KeyError."""
    try:
        yield
    except (OcrError, MemoryError):
        raise
    except Exception as error:
        raise BadFile(f"The {noun} is damaged or incomplete.") from error

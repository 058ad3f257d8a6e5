"""An image file as a PDF. JPEG and plain PNG data go in untouched, and lossless stays lossless."""

import io
import math
import re
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pikepdf
from pikepdf import Dictionary, Matrix, Name
from PIL import ExifTags, Image

from ocr_bridge.imaging import Pixels, codec, modes
from ocr_bridge.imaging.files import Pictures
from ocr_bridge.pdf.placement import TURNS

SPACES = {"L": Name.DeviceGray, "RGB": Name.DeviceRGB, "CMYK": Name.DeviceCMYK}
A4_WIDTH, MIN_SIDE, MAX_SIDE = 595, 3, 14_400
# Cameras write 72 dpi whatever they photographed.
MIN_SCAN_DPI = 90
JPEG_MARKER = re.compile(rb"\xff([^\x00\xd0-\xd8\xff])")
# Comments and application segments, except JFIF and Adobe's, which say how to decode colour.
JPEG_METADATA = {*range(0xE1, 0xEE), 0xEF, 0xFE}
END_OF_IMAGE = 0xD9
# In a PNG's header: 8 bits, grey or RGB, the usual compression and filters, not interlaced.
PNG_LAYOUT, PLAIN_PNGS = slice(24, 29), (b"\x08\0\0\0\0", b"\x08\2\0\0\0")
MIRROR = Matrix(-1, 0, 0, 1, 1, 0)


def add_page(pdf: pikepdf.Pdf, file: BinaryIO, pictures: Pictures, index: int) -> None:
    picture = pictures.picture(index)
    if (image := _as_stored(pdf, picture, file)) is not None:
        mirrored, degrees = modes.orientation(picture)
        matrix = (MIRROR if mirrored else Matrix()) @ TURNS[degrees]
        size = (picture.height, picture.width) if degrees % 180 else picture.size
    else:
        pixels = pictures.pixels(index)
        image = _from_pixels(pdf, pixels, lossless=_is_lossless(picture, file))
        matrix, size = Matrix(), (pixels.shape[1], pixels.shape[0])
    _attach_profile(pdf, image, picture.info.get("icc_profile") or b"")
    width, height = _page_size(size, max(modes.resolution(picture) or [0]))
    page = pdf.add_blank_page(page_size=(width, height))
    page.obj.Resources = Dictionary(XObject=Dictionary(Scan=image))
    placement = (matrix @ Matrix().scaled(width, height)).encode()
    page.obj.Contents = pdf.make_stream(b"q " + placement + b" cm /Scan Do Q")


def _as_stored(pdf: pikepdf.Pdf, picture: Image.Image, file: BinaryIO) -> pikepdf.Stream | None:
    """The file's own data, if a PDF can hold it."""
    if picture.format not in ("JPEG", "MPO", "PNG"):
        return None
    file.seek(0)
    data = file.read()
    if picture.format != "PNG":
        return _jpeg(pdf, data)
    plain = data[PNG_LAYOUT] in PLAIN_PNGS and not picture.has_transparency_data
    return _png(pdf, data, picture) if plain else None


def _page_size(pixels: tuple[int, int], dpi: float) -> tuple[float, float]:
    scale = 72 / dpi if dpi >= MIN_SCAN_DPI else min(1, A4_WIDTH / min(pixels))
    scale = min(scale, MAX_SIDE / max(pixels))
    width, height = (max(MIN_SIDE, round(side * scale, 3)) for side in pixels)
    return width, height


def _is_lossless(picture: Image.Image, file: BinaryIO) -> bool:
    if picture.format == "WEBP":
        file.seek(0)
        return codec.is_lossless_webp(file)
    if picture.format == "TIFF":
        return "jpeg" not in picture.info["compression"]
    return picture.format not in ("HEIF", "AVIF")


def _from_pixels(pdf: pikepdf.Pdf, pixels: Pixels, lossless: bool) -> pikepdf.Stream:
    picture = Image.fromarray(pixels)
    if codec.is_bilevel(pixels):
        return _fax(pdf, pixels)
    if not lossless:
        return _jpeg(pdf, _saved(picture, "JPEG", quality=codec.JPEG_QUALITY))
    return _png(pdf, _saved(picture, "PNG", compress_level=2), picture)


def _png(pdf: pikepdf.Pdf, data: bytes, picture: Image.Image) -> pikepdf.Stream:
    """A PNG's data chunks are what PDF calls Flate with a predictor."""
    rows = Dictionary(Predictor=15, Colors=len(picture.mode), Columns=picture.width)
    return _image(
        pdf, b"".join(_png_data(data)), picture, Filter=Name.FlateDecode, DecodeParms=rows
    )


def _jpeg(pdf: pikepdf.Pdf, data: bytes) -> pikepdf.Stream:
    picture = Image.open(io.BytesIO(data), formats=["JPEG"])
    image = _image(pdf, b"".join(_jpeg_without_metadata(data)), picture, Filter=Name.DCTDecode)
    if picture.mode == "CMYK":  # Photoshop stores the inks inverted, and everyone has followed.
        image.Decode = [1, 0] * 4
    return image


def _jpeg_without_metadata(data: bytes) -> Iterator[bytes]:
    """Leave out EXIF with its location, and the previews and video after the image's end."""
    position = 0
    while marker := JPEG_MARKER.search(data, position):
        if marker[1][0] == END_OF_IMAGE:
            yield data[position : marker.end()]
            return
        end = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        yield data[position : marker.start() if marker[1][0] in JPEG_METADATA else end]
        position = end
    yield data[position:]


def _png_data(png: bytes) -> Iterator[bytes]:
    position = 8
    while position + 8 <= len(png):
        length, kind = struct.unpack_from("!I4s", png, position)
        if kind == b"IEND":
            return
        if kind == b"IDAT":
            yield png[position + 8 : position + 8 + length]
        position += length + 12


def _fax(pdf: pikepdf.Pdf, pixels: Pixels) -> pikepdf.Stream:
    """A one-strip Group 4 TIFF holds the very stream that PDF wants."""
    ink = Image.fromarray(np.logical_not(pixels))
    tiff = _saved(
        ink, "TIFF", compression="group4", strip_size=math.ceil(ink.width / 8) * ink.height
    )
    tags = Image.open(io.BytesIO(tiff), formats=["TIFF"]).getexif()
    start, length = tags[ExifTags.Base.StripOffsets], tags[ExifTags.Base.StripByteCounts]
    return _image(
        pdf,
        tiff[start : start + length],
        ink,
        Filter=Name.CCITTFaxDecode,
        DecodeParms=Dictionary(K=-1, Columns=ink.width, Rows=ink.height),
    )


def _saved(picture: Image.Image, kind: str, **options: Any) -> bytes:
    data = io.BytesIO()
    picture.save(data, kind, **options)
    return data.getvalue()


def _image(pdf: pikepdf.Pdf, data: bytes, picture: Image.Image, **entries: Any) -> pikepdf.Stream:
    return pdf.make_stream(
        data,
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=picture.width,
        Height=picture.height,
        ColorSpace=SPACES.get(picture.mode, Name.DeviceGray),
        BitsPerComponent=1 if picture.mode == "1" else 8,
        **entries,
    )


def _attach_profile(pdf: pikepdf.Pdf, image: pikepdf.Stream, profile: bytes) -> None:
    """Phones shoot in a wide gamut, which looks dull without its profile."""
    if profile[16:20] == b"RGB " and image.ColorSpace == Name.DeviceRGB:
        image.ColorSpace = [Name.ICCBased, pdf.make_stream(profile, N=3)]

import os
import struct
import zlib

import numpy as np
import pikepdf
import pillow_heif
import pytest
from PIL import Image, ImageOps

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging import load_pages
from tests.ocr_bridge.documents import (
    difference,
    photographed,
    printed,
    saved,
    scanned,
    write,
    zipped,
)

pillow_heif.register_heif_opener()
PAGE, _ = printed()
VALUES = np.asarray(PAGE).astype(np.uint16)


def ink_on_clear(colour):
    picture = Image.new("RGBA", PAGE.size, colour)
    picture.putalpha(ImageOps.invert(PAGE))
    return picture


SAVED_ANOTHER_WAY = {
    "rgb": lambda: saved(PAGE.convert("RGB"), "PNG"),
    "palette": lambda: saved(PAGE.convert("RGB").quantize(16), "PNG"),
    "one bit": lambda: saved(PAGE.convert("1", dither=None), "PNG"),
    "fax": lambda: saved(PAGE.convert("1", dither=0), "TIFF", compression="group4"),
    "opaque alpha": lambda: saved(PAGE.convert("RGBA"), "PNG"),
    "black on clear": lambda: saved(ink_on_clear("black"), "PNG"),
    "grey on clear": lambda: saved(ink_on_clear("black").convert("LA"), "PNG"),
    "clear palette entry": lambda: saved(PAGE.convert("P"), "PNG", transparency=255),
    "16-bit png": lambda: saved(Image.fromarray(VALUES * 257), "PNG"),
    "16-bit tiff": lambda: saved(Image.fromarray(VALUES * 257), "TIFF"),
    "16-bit big-endian": lambda: saved(Image.fromarray((VALUES * 257).astype(">u2")), "TIFF"),
    "12 bits in 16": lambda: saved(Image.fromarray(VALUES * 16), "TIFF"),
    "float": lambda: saved(Image.fromarray((VALUES / 255).astype(np.float32)), "TIFF"),
    "cmyk jpeg": lambda: saved(PAGE.convert("CMYK"), "JPEG", quality=95),
    "cmyk tiff": lambda: saved(PAGE.convert("CMYK"), "TIFF"),
    "progressive": lambda: saved(PAGE, "JPEG", progressive=True, quality=95),
    "with a preview": lambda: saved(PAGE, "MPO", save_all=True, append_images=[PAGE.reduce(4)]),
    "webp": lambda: saved(PAGE, "WEBP", quality=95),
    "heic": lambda: saved(PAGE, "HEIF", quality=90, enc_params={"preset": "ultrafast"}),
    "broken exif": lambda: saved(PAGE, "PNG", exif=b"Exif\0\0nonsense"),
    "gif": lambda: saved(PAGE, "GIF"),
    "bmp": lambda: saved(PAGE, "BMP"),
    "pdf": lambda: scanned(PAGE),
    "pdf after a mail header": lambda: b"Content-Type: application/pdf\r\n\r\n" + scanned(PAGE),
    "pdf that only forbids editing": lambda: scanned(
        PAGE, encryption=pikepdf.Encryption(owner="x")
    ),
}


@pytest.fixture
def load(tmp_path):
    return lambda data: list(load_pages(write(tmp_path, data, "página 一.jpg")))


@pytest.mark.parametrize("way", SAVED_ANOTHER_WAY)
def test_a_page_saved_another_way_gives_the_same_pixels(load, way):
    (image,) = load(SAVED_ANOTHER_WAY[way]())
    assert image.dtype == np.uint8
    assert difference(image, PAGE) < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(load, orientation, kind):
    assert difference(*load(photographed(PAGE, orientation, kind)), PAGE) < 2


def test_a_portrait_heic_is_upright(load):
    small = PAGE.reduce(2)
    assert difference(*load(photographed(small, 6, "HEIF")), small) < 3


def test_white_lettering_on_a_clear_background_stays_visible(load):
    assert difference(*load(saved(ink_on_clear("white"), "PNG")), ImageOps.invert(PAGE)) < 1


def test_a_page_with_clear_corners_is_not_put_on_black(load):
    picture = PAGE.convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 20, 20))
    assert difference(*load(saved(picture, "PNG")), PAGE) == 0


def test_every_frame_of_a_tiff_is_a_page(load):
    first, *rest = (Image.new("L", (20 + shade, 30), shade) for shade in range(60))
    pages = load(saved(first, "TIFF", save_all=True, append_images=rest))
    assert [(page[0, 0], page.shape[1]) for page in pages] == [(n, 20 + n) for n in range(60)]


def test_a_fax_with_tall_pixels_is_stretched_back(load):
    (image,) = load(saved(PAGE.resize((640, 200)), "TIFF", dpi=(200, 100)))
    assert image.shape == (400, 640)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_a_pdf_page_is_read_as_shown_and_pixel_for_pixel(load, rotate):
    stored = PAGE.rotate(rotate, expand=True)
    assert difference(*load(scanned(stored, rotate=rotate, origin=(-70, 33), margin=9)), PAGE) == 0


def test_a_long_pdf_keeps_its_order(load):
    pages = load(scanned(*(Image.new("L", (40, 40), shade) for shade in range(40))))
    assert [page[20, 20] for page in pages] == list(range(40))


def png_claiming(width, height):
    data = bytearray(saved(PAGE, "PNG"))
    data[16:24] = struct.pack("!II", width, height)
    data[29:33] = struct.pack("!I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "empty"),
        (lambda: b"<html>Sign in to download</html>", "not a PDF or a JPEG"),
        (lambda: saved(PAGE, "JPEG")[:3000], "damaged or incomplete"),
        (lambda: saved(PAGE, "PNG")[:40], "damaged or incomplete"),
        (lambda: b"%PDF-1.4 and nothing more", "PDF is damaged"),
        (lambda: scanned(PAGE, encryption=pikepdf.Encryption(user="x", owner="x")), "password"),
        (lambda: zipped({"a.txt": "a"}), "zip archive"),
        (lambda: png_claiming(50_000, 50_000), "limit is 210 megapixels"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, make, reason):
    with pytest.raises(BadFile, match=reason):
        load(make())


def test_what_is_not_a_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, reason in {"pipe": "pipe", "": "folder", "gone": "No such file"}.items():
        with pytest.raises(BadFile, match=reason):
            next(load_pages(tmp_path / name))


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_FILE_BYTES"])
def test_a_file_past_a_limit_is_refused(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    for data in (
        scanned(PAGE, PAGE, PAGE),
        saved(PAGE, "TIFF", save_all=True, append_images=[PAGE] * 9),
    ):
        with pytest.raises(BadFile, match="limit"):
            load(data)

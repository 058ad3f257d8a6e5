"""Generated pages, and the ways people save them."""

import io
import shutil
import zipfile
import zlib

import numpy as np
import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import ExifTags, Image, ImageDraw, ImageFont

from ocr_bridge.page import Page, Word, quad_of

LINES = (
    "Corner Bakery Ltd",
    "Invoice number 48213",
    "Date 25/03/2026",
    "Bread and coffee for the morning",
    "Total 12.50",
)
# How a camera stores an upright page under each EXIF orientation.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
PLACE = "Secret Street"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def printed(lines=LINES):
    """A grey page, and the words on it."""
    picture = Image.new("L", (640, 400), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(30)
    words = []
    for number, line in enumerate(lines):
        x, y = 40, 40 + 60 * number
        for text in line.split():
            draw.text((x, y), text, font=font, fill="black")
            words.append(Word(text, quad_of(*draw.textbbox((x, y), text, font)), 0.99, number))
            x += font.getlength(text) + 14
    return picture, Page(*picture.size, tuple(words))


def saved(picture, kind, **options):
    data = io.BytesIO()
    picture.save(data, kind, **options)
    return data.getvalue()


def photographed(picture, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = PLACE
    stored = picture.transpose(STORED[orientation]) if orientation in STORED else picture
    return saved(stored, kind, exif=exif.tobytes())


def scanned(*pictures, rotate=0, origin=(0, 0), margin=0, text=b"", **options):
    """A scanner's PDF at 144 dpi, with a margin that the CropBox hides, and `text` drawn on top."""
    pdf = pikepdf.new()
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    for picture in pictures:
        (left, bottom), width, height = origin, picture.width / 2, picture.height / 2
        box = np.array([left, bottom, left + width, bottom + height])
        image = pdf.make_stream(
            zlib.compress(picture.tobytes(), 1),
            Subtype=Name.Image,
            Filter=Name.FlateDecode,
            Width=picture.width,
            Height=picture.height,
            ColorSpace=Name.DeviceGray,
            BitsPerComponent=1 if picture.mode == "1" else 8,
        )
        page = pdf.add_blank_page().obj
        page.MediaBox = (box + margin * np.array([-1, -2, 3, 4])).tolist()
        page.CropBox, page.Rotate = box.tolist(), rotate
        page.Resources = Dictionary(XObject=Dictionary(Im=image), Font=Dictionary(F=font))
        scan = f"q {width} 0 0 {height} {left} {bottom} cm /Im Do Q ".encode()
        page.Contents = pdf.make_stream(scan + text)
    data = io.BytesIO()
    pdf.save(data, **options)
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(folder, data, name="upload"):
    (folder / name).write_bytes(data)
    return folder / name


def difference(a, b):
    """The mean difference in grey levels between two images of one size."""
    a, b = (np.asarray(Image.fromarray(np.asarray(each)).convert("L"), int) for each in (a, b))
    assert a.shape == b.shape
    return np.abs(a - b).mean()

"""Small files as people upload them, which the bundled model reads without a mistake."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.factories import picture


def scan(text):
    return picture(text, (640, 240))


def pdf(*texts):
    first, *rest = [Image.open(io.BytesIO(scan(text))) for text in texts]
    content = io.BytesIO()
    first.save(content, "PDF", save_all=True, append_images=rest, resolution=150)
    return content.getvalue()


def zip_of(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return content.getvalue()


def upload(name, content):
    return SimpleUploadedFile(name, content)

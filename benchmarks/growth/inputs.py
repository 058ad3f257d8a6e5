"""Files to upload."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw, ImageFont

CELL_WIDTH, CELL_HEIGHT, COLUMNS, MARGIN = 200, 40, 4, 60


def upload_of(path: Path) -> ContentFile:
    return ContentFile(path.read_bytes(), path.name)


def zip_of(paths: Iterable[Path]) -> ContentFile:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path in paths:
            archive.write(path, path.name)
    return ContentFile(content.getvalue(), "batch.zip")


def ruled_table(rows: int) -> ContentFile:
    size = COLUMNS * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN
    pen = ImageDraw.Draw(page := Image.new("L", size, "white"))
    font = ImageFont.load_default(22)
    for cell in range(rows * COLUMNS):
        row, column = divmod(cell, COLUMNS)
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        pen.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT), outline="black", width=2)
        pen.text((x + 16, y + 8), f"{37.25 * cell:.2f}", "black", font)
    page.save(content := io.BytesIO(), "PNG")
    return ContentFile(content.getvalue(), "table.png")

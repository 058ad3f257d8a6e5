"""An engine's confident readings of unlabelled images, as labels."""

import time
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledPage
from ocr_bridge.formats.names import files_under, is_image
from ocr_bridge.page import Page
from ocr_bridge.pipeline.batch import Batch
from ocr_bridge.train.finetune import SURE_READING


def confident_readings(folder: Path, teacher: Batch, deadline: float) -> list[LabelledPage]:
    """Of each upright image's first page, for as many images as there is time to read."""
    images = list(filter(is_image, files_under(folder)))
    if not images:
        raise BadFile(f"{folder} holds no images.")
    pages = []
    for result in teacher.read(images):
        page = result.outcome
        if isinstance(page, Page) and page.number == 1 and page.rotation == 0:
            words = tuple(word for word in page.words if word.confidence >= SURE_READING)
            pages.append(LabelledPage(images[result.index], words, complete=False))
        if time.monotonic() > deadline:
            break
    return pages

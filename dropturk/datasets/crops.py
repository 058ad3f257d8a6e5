"""Storing crops and changing their pixels."""

from base64 import b64encode
from collections.abc import Sequence

from django.db import transaction

from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, CropImage, Page, Unit
from dropturk.registry.models import OcrModel
from ocr_bridge import imaging, pipeline
from ocr_bridge.page import Word
from ocr_bridge.scripts import script_of


def store_crops(crops: Sequence[Crop], images: Sequence[bytes]) -> None:
    Crop.objects.bulk_create(crops)
    CropImage.objects.bulk_create(
        CropImage(crop=crop, data=image) for crop, image in zip(crops, images, strict=True)
    )
    summaries.forget(crop.document_id for crop in crops)


def crops_of(page: Page, words: Sequence[Word], read_by: OcrModel | None) -> list[Crop]:
    """Unsaved crops for a page's words. Without `read_by` they have no reading."""
    is_line = page.document.dataset.unit == Unit.LINES
    return [
        Crop(
            document_id=page.document_id,
            page=page,
            split=page.split,
            position=position,
            line=word.line,
            is_line=is_line,
            quad=[[round(x, 1), round(y, 1)] for x, y in word.quad],
            reading=word.text if read_by else "",
            confidence=word.confidence if read_by else 0,
            read_by=read_by,
            script=script_of(word.text),
        )
        for position, word in enumerate(words)
    ]


def add_boxes(page: Page, words: Sequence[Word]) -> list[Crop]:
    """Cut and store boxes that a person drew or a file brought."""
    with page.image.open("rb") as image:
        images = pipeline.cut_crops(image.read(), [word.quad for word in words])
    crops = crops_of(page, words, read_by=None)
    with transaction.atomic():
        store_crops(crops, images)
    return crops


def data_url(image: bytes | memoryview) -> str:
    """Pixels inline, so that they have no address that could be shared or cached."""
    return f"data:{imaging.media_type(bytes(image))};base64,{b64encode(image).decode()}"

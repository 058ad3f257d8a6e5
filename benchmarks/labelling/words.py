"""Words with their true text and a model's real reading."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ocr_bridge import formats, imaging, pipeline
from ocr_bridge.page import Word
from ocr_bridge.synth import FontLibrary, make_page

GENERATED_WORDS = 8000
Pages = Iterator[tuple[bytes, Sequence[Word]]]


class Sample(NamedTuple):
    truth: str
    reading: str
    confidence: float
    image: bytes


def read_words(folder: Path | None, model: Path | None = None) -> list[Sample]:
    truths, images = [], []
    labels = formats.load(folder) if folder else formats.Labels()
    for crop in labels.crops:
        truths.append(crop.text)
        images.append(imaging.encode(imaging.decode(crop.image.read_bytes())))
    for image, words in _labelled_pages(labels) if folder else _generated_pages():
        truths += [word.text for word in words]
        images += pipeline.cut_crops(image, [word.quad for word in words])
    readings = pipeline.Reader(model=model).recognize(images)
    return [
        Sample(truth, reading.text, reading.confidence, image)
        for truth, reading, image in zip(truths, readings, images, strict=True)
    ]


def _labelled_pages(labels: formats.Labels) -> Pages:
    for page in labels.pages:
        yield page.image.read_bytes(), page.words


def _generated_pages() -> Pages:
    rng, fonts, count = random.Random(0), FontLibrary(), 0
    while count < GENERATED_WORDS:
        pixels, page = make_page(rng, fonts)
        whole = [
            word
            for word in page.words
            if word.text and all(0 <= x < page.width and 0 <= y < page.height for x, y in word.quad)
        ]
        count += len(whole)
        yield imaging.encode(pixels), whole

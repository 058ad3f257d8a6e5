"""Mixes the sources by their shares, and sorts their strips into batches of one width."""

import math
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.recognize.strips import stack
from ocr_bridge.train.crops import training_strip
from ocr_bridge.train.devices import Batch
from ocr_bridge.train.pretrain.sources import Source

BATCH_COLUMNS = 3072
WIDEST = 768
# A page has one language and few fonts, so many pages are shuffled together.
SHUFFLED = 12_000  # strips


class _Strip(NamedTuple):
    pixels: np.ndarray
    text: str
    source: int


def batches(rng: Random, sources: list[Source], alphabet: Alphabet) -> Iterator[Batch]:
    waiting: dict[int, list[_Strip]] = defaultdict(list)
    for strip in _shuffled(rng, _mixed(rng, sources)):
        width = _rounded_up(strip.pixels.shape[1])
        waiting[width].append(strip)
        if width * len(waiting[width]) >= BATCH_COLUMNS:
            pixels, texts, origins = zip(*waiting.pop(width), strict=True)
            labels = [torch.tensor(alphabet.encode(text), dtype=torch.long) for text in texts]
            yield {
                "pixels": torch.from_numpy(stack(list(pixels), width)),
                "labels": torch.nn.utils.rnn.pad_sequence(labels, batch_first=True),
                "length": torch.tensor([len(text) for text in texts]),
                "source": torch.tensor(origins),
                "caseless": torch.tensor([sources[i].caseless for i in origins]),
                "familiar": torch.tensor([sources[i].familiar for i in origins]),
            }


def _mixed(rng: Random, sources: list[Source]) -> Iterator[_Strip]:
    drawn = [0.0] * len(sources)
    while True:
        i = int(np.argmin(drawn))  # the source that is furthest behind its share
        samples = list(sources[i].draw())
        # Drawing costs a fifth as much as learning, so half of the crops serve twice.
        for crop, text in samples + samples[::2]:
            strip = training_strip(rng, crop, text)
            if strip.shape[1] <= WIDEST:
                drawn[i] += strip.shape[1] / sources[i].share
                yield _Strip(strip, text, i)


def _shuffled(rng: Random, strips: Iterator[_Strip]) -> Iterator[_Strip]:
    """The pool fills gradually, so that training starts at once."""
    pool: list[_Strip] = []
    for count, strip in enumerate(strips):
        pool.append(strip)
        if len(pool) > min(SHUFFLED, count / 2):
            i = rng.randrange(len(pool))
            pool[i], pool[-1] = pool[-1], pool[i]
            yield pool.pop()


def _rounded_up(width: int) -> int:
    """To steps of about a tenth, since padding takes as long to learn from as text does."""
    step = 8 if width <= 96 else 16 if width <= 224 else 32 if width <= 448 else 64
    return max(24, math.ceil(width / step) * step)

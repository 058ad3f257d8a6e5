"""Worker processes that keep shared buffers full of fresh samples, for a trainer to draw from.

A GPU learns faster than the cores can draw, so it reuses recent samples instead of waiting.
"""

import mmap
import multiprocessing
import os
import signal
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Self

import cv2
import numpy as np

from ocr_bridge.detect import maps
from ocr_bridge.page import Page
from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.recognize.strips import FRAME, HEIGHT, stack, to_strip
from ocr_bridge.synth import FontLibrary, make_page
from ocr_bridge.synth.damage import worsen
from ocr_bridge.synth.text import FOREIGN_SHARE
from ocr_bridge.train.crops import Sample, height_of, labelled_crops, synthetic_crops
from ocr_bridge.train.tiles import TILE, random_tile

WIDTHS = (64, 128, 224, 352, 512)
REAL_SHARE = 0.07  # of the pages

_FORK = multiprocessing.get_context("fork")


class Ring:
    """Records in memory that forked processes share. A new one overwrites the oldest."""

    def __init__(self, fields: list[tuple], megabytes: float) -> None:
        dtype = np.dtype(fields, align=True)
        size = max(1, int(megabytes * 2**20) // dtype.itemsize) * dtype.itemsize
        self.records = np.frombuffer(mmap.mmap(-1, size), dtype)
        self._count = _FORK.Value("q", 0)

    @property
    def written(self) -> int:
        return self._count.value

    def add(self, *fields: object) -> None:
        with self._count.get_lock():
            self.records[self._count.value % len(self.records)] = fields
            self._count.value += 1

    def draw(self, rng: np.random.Generator, count: int) -> dict[str, np.ndarray]:
        rows = rng.integers(min(self.written, len(self.records)), size=count)
        return {name: self.records[name][rows] for name in self.records.dtype.names or ()}


class Feed:
    """`receipts` are real pages labelled by line and in capitals."""

    def __init__(
        self,
        alphabet: Alphabet,
        fonts: FontLibrary,
        receipts: Sequence[tuple[np.ndarray, Page]],
        workers: int,
        seed: int,
    ) -> None:
        self.alphabet, self.fonts, self.receipts = alphabet, fonts, receipts
        self.strips = {
            width: Ring(
                [
                    ("pixels", np.uint8, (1, HEIGHT, width)),
                    ("labels", np.int64, width // FRAME),
                    ("length", np.int64),
                    ("caseless", np.bool_),
                ],
                megabytes=40 * workers,
            )
            for width in WIDTHS
        }
        side = TILE // maps.STRIDE
        self.tiles = Ring(
            [("pixels", np.uint8, (1, TILE, TILE)), ("targets", np.uint8, (6, side, side))],
            megabytes=100 * workers,
        )
        self._workers = [
            _FORK.Process(target=self._work, args=(Random(f"{seed} {i}"),), daemon=True)
            for i in range(workers)
        ]

    def __enter__(self) -> Self:
        for worker in self._workers:
            worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.kill()
            worker.join()

    def check(self) -> None:
        if not all(worker.is_alive() for worker in self._workers):
            raise RuntimeError("A process that draws training samples has died.")

    def _work(self, rng: Random) -> None:
        os.nice(5)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the trainer, which ends them.
        cv2.setNumThreads(0)
        while True:
            self.add_page(rng)

    def add_page(self, rng: Random) -> None:
        real = bool(self.receipts) and rng.random() < REAL_SHARE
        if real:
            grey, page = worsened(rng, *rng.choice(self.receipts))
            self._add_strips(rng, labelled_crops(rng, grey, page.words), caseless=True)
        else:
            grey, page = make_page(rng, self.fonts, foreign=FOREIGN_SHARE)
            self._add_strips(rng, synthetic_crops(rng, grey, page), caseless=False)
        for _ in range(3 if real else 2):
            self.tiles.add(*random_tile(rng, grey, page, loose=real))

    def _add_strips(self, rng: Random, samples: Iterable[Sample], caseless: bool) -> None:
        for crop, text in samples:
            strip = to_strip(crop, rng.uniform(0.85, 1.2) if rng.random() < 0.4 else 1)
            if WIDTHS[-1] < strip.shape[1] < 1.3 * WIDTHS[-1]:
                strip = cv2.resize(strip, (WIDTHS[-1], HEIGHT), interpolation=cv2.INTER_AREA)
            width = next((width for width in WIDTHS if width >= strip.shape[1]), 0)
            if width and len(text) <= strip.shape[1] // FRAME:
                labels = np.zeros(width // FRAME, np.int64)
                labels[: len(text)] = self.alphabet.encode(text)
                self.strips[width].add(stack([strip], width)[0], labels, len(text), caseless)


def worsened(rng: Random, grey: np.ndarray, page: Page) -> tuple[np.ndarray, Page]:
    if rng.random() < 0.2:
        return grey, page
    usual = float(np.median([height_of(word) for word in page.words]))
    worse = worsen(grey, rng, 0.85 * usual, min(1, 8.5 * 3.5 ** rng.random() / usual))
    x, y = worse.shape[1] / page.width, worse.shape[0] / page.height
    words = []
    for word in page.words:
        a, b, c, d = ((px * x, py * y) for px, py in word.quad)
        words.append(replace(word, quad=(a, b, c, d)))
    return worse, Page(worse.shape[1], worse.shape[0], tuple(words))

"""Batches of a user's examples, mixed with synthetic ones so that the model keeps what it knew."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count
from random import Random

import numpy as np
import torch

from ocr_bridge.engines.protocol import Engine
from ocr_bridge.page import Page
from ocr_bridge.recognize.alphabet import LATIN, MULTILINGUAL, Alphabet
from ocr_bridge.recognize.strips import stack
from ocr_bridge.scripts import script_of_character
from ocr_bridge.synth import FontLibrary, make_page
from ocr_bridge.synth.layout import MANUSCRIPT, PROSE, TYPESCRIPT
from ocr_bridge.synth.multilingual import NotationWriter, any_writer
from ocr_bridge.synth.pages import make_page_in
from ocr_bridge.synth.text import FOREIGN_SHARE
from ocr_bridge.train.crops import Sample, synthetic_crops, training_strip
from ocr_bridge.train.devices import Batch
from ocr_bridge.train.distort import distorted
from ocr_bridge.train.finetune.corpus import Corpus, Example
from ocr_bridge.train.finetune.finding import Lesson, lesson_of
from ocr_bridge.train.finetune.plan import Plan
from ocr_bridge.train.tiles import random_tile

NOTATION_SHARE = 0.12  # of the multilingual pages, so that signs and codes are not forgotten
PAGES_AT_A_TIME = 6


class Mixer:
    def __init__(
        self, corpus: Corpus, alphabet: Alphabet, fonts: FontLibrary, rng: Random, plan: Plan
    ) -> None:
        self.corpus, self.alphabet, self.fonts, self.rng = corpus, alphabet, fonts, rng
        self.plan = plan
        self._vocabulary = _vocabulary(rng, corpus, alphabet)
        self._knows_arabic = any(map(_is_arabic, alphabet.characters))

    def strips(self, columns: int, in_capitals: bool = False) -> Iterator[Batch]:
        """Batches of about `columns` in all. Each has one width, so little of it is padding.

        With `in_capitals`, the user's labels are upper-cased, for a loss that accepts either case.
        """
        waiting: dict[int, list[tuple[np.ndarray, str, bool]]] = defaultdict(list)
        for strip, text, is_real in self._mixed():
            if in_capitals and is_real:
                text = "".join(c.upper() if len(c.upper()) == 1 else c for c in text)
            width = _rounded_up(strip.shape[1])
            waiting[width].append((strip, text, is_real))
            if width * len(waiting[width]) >= columns:
                strips, texts, real = zip(*waiting.pop(width), strict=True)
                labels = [torch.tensor(self.alphabet.encode(t), dtype=torch.long) for t in texts]
                yield {
                    "pixels": torch.from_numpy(stack(list(strips), width)),
                    "labels": torch.nn.utils.rnn.pad_sequence(labels, batch_first=True),
                    "length": torch.tensor([len(text) for text in texts]),
                    "real": torch.tensor(real),
                }

    def tiles(self, size: int, parent: Engine) -> Iterator[Batch]:
        """Half from the user's pages and half from synthetic ones."""
        rng, pages = self.rng, self.corpus.pages

        @cache
        def lesson(i: int) -> Lesson:
            return lesson_of(pages[i], parent.read(pages[i].grey, orient=False))

        while True:
            tiles = []
            for _ in range(size // 4):
                synthetic = make_page(rng, self.fonts, foreign=FOREIGN_SHARE)
                # Reading a page takes longer than a step, so each one that is read serves twice.
                grey, real = pages[i := rng.randrange(len(pages))].grey, lesson(i)
                for _ in range(2):
                    tiles += [
                        random_tile(rng, grey, real.page, loose=real.loose, ignored=real.ignored),
                        random_tile(rng, *synthetic),
                    ]
            pixels, targets = (
                torch.from_numpy(np.stack(part)) for part in zip(*tiles, strict=True)
            )
            yield {"pixels": pixels[:, None], "targets": targets}

    def _mixed(self) -> Iterator[tuple[np.ndarray, str, bool]]:
        real, synthetic = self._real(), self._synthetic()
        balance = 0.0
        while True:
            is_real = balance <= 0
            crop, text = next(real if is_real else synthetic)
            strip = training_strip(self.rng, crop, text)
            balance += strip.shape[1] * (is_real - self.plan.real_share)
            yield strip, text, is_real

    def _real(self) -> Iterator[Sample]:
        rng, examples = self.rng, self.corpus.examples
        while True:
            for example in rng.sample(examples, len(examples)):
                yield self._varied(example), example.text

    def _varied(self, example: Example) -> np.ndarray:
        strength = self.plan.distortion * (self.rng.random() < 0.85)
        return distorted(self.rng, example.grey, example.border, strength)

    def _synthetic(self) -> Iterator[Sample]:
        rng = self.rng
        for turn in count():
            samples: list[Sample] = []
            for i in range(min(turn + 1, PAGES_AT_A_TIME)):
                samples += synthetic_crops(rng, *self._synthetic_page(i))
            rng.shuffle(samples)
            for crop, text in samples:
                # Synthetic Arabic is only a likeness, fit to be called unknown but not to be read.
                if not (self._knows_arabic and any(map(_is_arabic, text))):
                    yield crop, text

    def _synthetic_page(self, turn: int) -> tuple[np.ndarray, Page]:
        """In turn with the user's words, in Western languages and in the others that it knows."""
        rng = self.rng
        if turn % 3 == 2 and self.alphabet.characters.startswith(MULTILINGUAL):
            if rng.random() < NOTATION_SHARE:
                return make_page_in(rng, self.fonts, NotationWriter(rng), PROSE, clear=True)
            genre = rng.choice((PROSE, PROSE, PROSE, TYPESCRIPT, MANUSCRIPT))
            return make_page_in(rng, self.fonts, any_writer(rng), genre)
        return make_page(rng, self.fonts, () if turn % 3 else self._vocabulary, FOREIGN_SHARE)


def _rounded_up(width: int) -> int:
    """To 32, 48, 64, 96, 128, 160, 192, 256 and so on."""
    step = max(16, 2 ** (width - 1).bit_length() // (4 if width <= 128 else 8))
    return max(32, -(-width // step) * step)


def _is_arabic(character: str) -> bool:
    return unicodedata.bidirectional(character) == "AL"


def _vocabulary(rng: Random, corpus: Corpus, alphabet: Alphabet) -> list[str]:
    """The user's words, and made-up ones that give each added letter its practice."""
    words = sorted({word for example in corpus.examples for word in example.text.split()})
    by_script = defaultdict(list)
    known = MULTILINGUAL if alphabet.characters.startswith(MULTILINGUAL) else LATIN
    for character in alphabet.characters:
        if character not in known:
            by_script[script_of_character(character)].append(character)
    for letters in by_script.values():
        how_many = min(len(letters) * max(1, len(words) // 300), max(len(letters), len(words) // 3))
        words += ["".join(rng.choices(letters, k=rng.randint(1, 7))) for _ in range(how_many)]
    # The generator sets one glyph after another, which would misdraw marks and joined letters.
    return [
        w for w in words if not any(_is_arabic(c) or unicodedata.category(c)[0] == "M" for c in w)
    ]

"""What the multilingual recogniser learns from, and how much of each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from ocr_bridge.imaging import draw_strokes
from ocr_bridge.recognize.trim import trim
from ocr_bridge.synth import FontLibrary, damage, make_page
from ocr_bridge.synth.layout import FORM, MANUSCRIPT, PROSE, RECEIPT, TYPESCRIPT, Genre
from ocr_bridge.synth.multilingual import (
    PRACTICE,
    DrillWriter,
    MultilingualWriter,
    NotationWriter,
    UntaughtWriter,
    any_writer,
)
from ocr_bridge.synth.pages import make_page_in
from ocr_bridge.synth.recordings import Recording, samples_by_writer
from ocr_bridge.train.crops import Sample, labelled_crops, synthetic_crops
from ocr_bridge.train.distort import distorted
from ocr_bridge.train.pretrain.feed import worsened
from ocr_bridge.train.pretrain.real_data import RealData

# Recorded words are mostly English, so the simulated pen leans to the rest of Western Europe.
_PRACTICE_BY_HAND = PRACTICE | {"de": 26, "en": 14, "fr": 10, "es": 5, "el": 4, "vi": 3, "ru": 9}


@dataclass(frozen=True)
class Source:
    share: float  # of the columns that are learnt
    draw: Callable[[], Iterable[Sample]]  # about a page of samples at each call
    caseless: bool = False  # Its labels are in capitals, whatever was printed.
    familiar: bool = False  # The Western recogniser reads it well, and can teach it.


class Sources:
    def __init__(self, rng: Random, fonts: FontLibrary, real: RealData) -> None:
        self.rng, self.fonts, self.real = rng, fonts, real
        self._hands = samples_by_writer(real.recordings)

    def all(self) -> dict[str, Source]:
        sources = {
            "western": Source(0.11, self.western, familiar=True),
            "print": Source(0.15, self.printed),
            "drill": Source(0.17, self.drill),
            "untaught": Source(0.06, lambda: self._clear_print(UntaughtWriter(self.rng))),
            "notation": Source(0.08, lambda: self._clear_print(NotationWriter(self.rng))),
            "typewriter": Source(0.06, lambda: self._page(TYPESCRIPT)),
            "pen": Source(0.13, lambda: self._page(MANUSCRIPT, _PRACTICE_BY_HAND)),
        }
        if self.real.receipts:
            sources["receipts"] = Source(0.03, self.receipt, caseless=True)
        if self.real.typescripts:
            sources["typescripts"] = Source(0.05, self.typescript)
        if self.real.recordings:
            sources["recordings"] = Source(0.16, self.recorded_words)
        return sources

    def western(self) -> Iterable[Sample]:
        return synthetic_crops(self.rng, *make_page(self.rng, self.fonts))

    def printed(self) -> Iterable[Sample]:
        return self._page(self.rng.choices((PROSE, FORM, RECEIPT), (16, 3, 1))[0])

    def drill(self) -> Iterable[Sample]:
        writer = DrillWriter(self.rng)
        page = make_page_in(self.rng, self.fonts, writer, PROSE, clear=writer.language != "en")
        return synthetic_crops(self.rng, *page, box_share=0.15, blanks=0)

    def receipt(self) -> Iterable[Sample]:
        grey, page = worsened(self.rng, *self.rng.choice(self.real.receipts))
        return labelled_crops(self.rng, grey, page.words)

    def typescript(self) -> Iterator[Sample]:
        rng = self.rng
        grey, page = rng.choice(self.real.typescripts)
        for crop, text in synthetic_crops(rng, grey, page, box_share=0.15, blanks=0):
            yield (distorted(rng, crop, 0, 0.5) if rng.random() < 0.6 else crop), text

    def recorded_words(self) -> Iterator[Sample]:
        for recording in self.rng.choices(self.real.recordings, k=100):
            yield _drawn(self.rng, recording), recording.text

    def _clear_print(self, writer: MultilingualWriter) -> Iterable[Sample]:
        """Rare characters are learnt from this alone, or every speck would pass for one."""
        page = make_page_in(self.rng, self.fonts, writer, PROSE, clear=True)
        return synthetic_crops(self.rng, *page, box_share=0.3, blanks=0)

    def _page(self, genre: Genre, practice: dict[str, float] = PRACTICE) -> Iterable[Sample]:
        writer = any_writer(self.rng, practice)
        page = make_page_in(self.rng, self.fonts, writer, genre, self._hands)
        return synthetic_crops(self.rng, *page, box_share=0.6 if genre is MANUSCRIPT else 0.3)


def _drawn(rng: Random, recording: Recording) -> np.ndarray:
    """As an InkML file is drawn for reading, with another slant and pen, and often on paper."""
    slant, climb = rng.gauss(0, 0.2), rng.gauss(0, 0.06) / len(recording.text) ** 0.5
    shape = np.array([[1.3 ** rng.uniform(-1, 1), climb], [slant, 1]])
    grey = draw_strokes([stroke @ shape for stroke in recording.strokes], rng.uniform(1.3, 4))
    if rng.random() < 0.3:
        ink = damage.wear(1 - grey.astype(np.float32) / 255, rng)
        grey = damage.capture(damage.on_paper(ink, rng), rng, 0.5 * len(grey), 0.4)
    grey = trim(grey)
    return distorted(rng, grey, 0, 0.7) if rng.random() < 0.5 else grey

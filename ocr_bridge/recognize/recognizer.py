"""Runs the recogniser networks on crops of any width."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ocr_bridge.errors import BadFile
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.recognize.frames import Frames
from ocr_bridge.recognize.page_letters import PageLetters
from ocr_bridge.recognize.pitch import Pitch
from ocr_bridge.recognize.second_opinion import CONTEXT, SPACE, WESTERN_CLASSES, Doubt
from ocr_bridge.recognize.strips import FRAME, stack, to_strip
from ocr_bridge.recognize.twins import Twins

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_WIDTH_STEP = 8
_UNKNOWN_CONFIDENCE = 0.05
BATCH = 20  # crops


class Scan(NamedTuple):
    """A batch of crops: their indexes, their frames, and how many columns of each go to a frame."""

    crops: list[int]
    frames: Frames
    columns: list[float]


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-5) / (1 - chance + 1e-5))


class Recognizer:
    def __init__(self, model: ModelFolder, threads: int) -> None:
        self.manifest = model.manifest
        self.alphabet = Alphabet(model.manifest.alphabet)
        self._twins = Twins(self.alphabet)
        self._session = model.session("recognizer", threads)
        classes = self._session.get_outputs()[0].shape[-1]
        if classes != len(self.alphabet) or " " not in self.alphabet.classes:
            raise BadFile(f"The alphabet in {model.path} does not match its recogniser.")
        self._western = model.session("western", threads) if model.has_western else None
        if self._western and not (
            len(self.alphabet) >= WESTERN_CLASSES
            and self._western.get_outputs()[0].shape[-1] == WESTERN_CLASSES
        ):
            raise BadFile(f"The alphabet in {model.path} does not match its Western recogniser.")

    def scan(
        self,
        crops: Sequence[np.ndarray],
        letters: PageLetters | None = None,
        pitch: Pitch | None = None,
        second_opinion: bool = True,
    ) -> Iterator[Scan]:
        """The longest come first. `letters` and `pitch` carry what a page's other lines showed."""
        order = sorted(range(len(crops)), key=lambda i: len(crops[i]) / crops[i].shape[1])
        pitch = pitch or Pitch()
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            strips, logits = zip(*(self._read(crops[i], pitch) for i in batch), strict=True)
            frames = Frames.of_logits(logits, self.alphabet.space)
            if letters:
                letters.weigh(frames)
            if self._western and second_opinion:
                _add_second_opinion(self._western, strips, frames)
            self._twins.settle(frames)
            widths = zip(batch, strips, strict=True)
            yield Scan(batch, frames, [FRAME * crops[i].shape[1] / s.shape[1] for i, s in widths])

    def _read(self, crop: np.ndarray, pitch: Pitch) -> tuple[np.ndarray, np.ndarray]:
        """The strip that was read in the end, and its logits."""
        strip = to_strip(crop, self.manifest.stretch * pitch.stretch)
        logits = _run(self._session, strip)
        if wider := pitch.observe(logits.argmax(1)):
            strip = to_strip(crop, self.manifest.stretch * wider)
            logits = _run(self._session, strip)
        return strip, logits

    def confidence(self, text: str, chance: float) -> float:
        """The calibrated chance that `text` is right."""
        for_ascii = self.manifest.ascii_calibration if text.isascii() else None
        slope, intercept = for_ascii or self.manifest.calibration
        confidence = (1 + math.tanh((slope * log_odds(chance) + intercept) / 2)) / 2
        return confidence * _UNKNOWN_CONFIDENCE if UNKNOWN in text else confidence


def _run(session: "InferenceSession", strip: np.ndarray) -> np.ndarray:
    """One strip at a time, so that a reading never depends on what is read with it."""
    width = math.ceil(strip.shape[1] / _WIDTH_STEP) * _WIDTH_STEP
    [[logits]] = session.run(None, {"pixels": stack([strip], width)})
    return logits


def _add_second_opinion(
    western: "InferenceSession", strips: Sequence[np.ndarray], frames: Frames
) -> None:
    doubt = Doubt(frames)
    spans, logits = doubt.spans(), []
    for span in spans:
        number = frames.line_at(span.start)
        line = frames.lines[number]
        first, last = max(span.start - CONTEXT, line.start), min(span.stop + CONTEXT, line.stop)
        part = strips[number][:, FRAME * (first - line.start) : FRAME * (last - line.start)]
        seen = _run(western, stack([part], FRAME * (last - first))[0, 0])
        logits.append(seen[span.start - first : span.stop - first])
    if spans:
        doubt.blend(spans, Frames.of_logits(logits, SPACE))

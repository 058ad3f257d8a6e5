"""Runs the recogniser networks on crops of any width."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ocr_bridge.errors import BadFile
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import firing_frames, softmax
from ocr_bridge.recognize.page_letters import PageLetters
from ocr_bridge.recognize.second_opinion import WESTERN_CLASSES, Doubt
from ocr_bridge.recognize.strips import FRAME, stack, to_strip
from ocr_bridge.recognize.twins import Twins

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_WIDTH_STEP = 8
_UNKNOWN_CONFIDENCE = 0.05
CRAMPED, ROOMY = 0.36, 0.3  # letters to a frame


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-5) / (1 - chance + 1e-5))


class Recognizer:
    def __init__(self, model: ModelFolder, threads: int) -> None:
        self.manifest = model.manifest
        self.alphabet = Alphabet(model.manifest.alphabet)
        self._twins = Twins(self.alphabet)
        self._session = model.session("recognizer", threads)
        if self._session.get_outputs()[0].shape[-1] != len(self.alphabet):
            raise BadFile(f"The alphabet in {model.path} does not match its recogniser.")
        self._western = model.session("western", threads) if model.has_western else None
        if self._western and not (
            len(self.alphabet) >= WESTERN_CLASSES
            and self._western.get_outputs()[0].shape[-1] == WESTERN_CLASSES
        ):
            raise BadFile(f"The alphabet in {model.path} does not match its Western recogniser.")

    def chances(self, crops: Sequence[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
        """Each grey crop's index and its (frames, classes) chances, in no fixed order."""
        return ((i, chances) for i, chances, _ in self.scan(crops))

    def scan(
        self, crops: Sequence[np.ndarray], page: PageLetters | None = None
    ) -> Iterator[tuple[int, np.ndarray, float]]:
        """As `chances`, and how many of the crop's columns go to a frame. Long crops come first.

        Cramped writing leaves too few frames for its letters, so it is widened and read again.
        """
        for i in sorted(range(len(crops)), key=lambda i: len(crops[i]) / crops[i].shape[1]):
            strip = to_strip(crops[i], self.manifest.stretch)
            chances = _run(self._session, strip)
            if (density := _letters_per_frame(chances)) > CRAMPED:
                strip = to_strip(crops[i], self.manifest.stretch * density / ROOMY)
                chances = _run(self._session, strip)
            if page:
                page.weigh(chances)
            self._add_second_opinion(strip, chances)
            yield i, self._twins.settle(chances), FRAME * crops[i].shape[1] / strip.shape[1]

    def _add_second_opinion(self, strip: np.ndarray, chances: np.ndarray) -> None:
        if self._western and (frames := (doubt := Doubt(chances)).frames()):
            padded = stack([strip], FRAME * len(chances))[0, 0]
            part = padded[:, FRAME * frames.start : FRAME * frames.stop]
            doubt.blend(frames, _run(self._western, part)[: frames.stop - frames.start])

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
    return softmax(logits)


def _letters_per_frame(chances: np.ndarray) -> float:
    fires = firing_frames(chances.argmax(1))
    return (len(fires) - 1) / float(fires[-1] - fires[0]) if len(fires) >= 4 else 0.0

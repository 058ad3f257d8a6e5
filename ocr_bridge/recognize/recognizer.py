"""Runs the recogniser network on crops of any width."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ocr_bridge.errors import BadFile
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import firing_frames, softmax
from ocr_bridge.recognize.strips import FRAME, stack, to_strip
from ocr_bridge.recognize.twins import Twins

# A strip's padding depends on its own width alone, so a reading never depends on its batch.
_WIDTH_STEP = 16
_BATCH_COLUMNS = 1024  # more would spill out of the processor's cache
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

    def chances(self, crops: Sequence[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
        """Each grey crop's index and its (frames, classes) chances, in no fixed order."""
        return ((i, chances) for i, chances, _ in self.scan(crops))

    def scan(self, crops: Sequence[np.ndarray]) -> Iterator[tuple[int, np.ndarray, float]]:
        """As `chances`, and how many of the crop's columns go to a frame.

        Cramped writing leaves too few frames for its letters, so it is widened and read again.
        """
        strips = {i: to_strip(crop, self.manifest.stretch) for i, crop in enumerate(crops)}
        for last_try in (False, True):
            wider = {}
            for i, chances in self._run(strips):
                if not last_try and (density := _letters_per_frame(chances)) > CRAMPED:
                    wider[i] = to_strip(crops[i], self.manifest.stretch * density / ROOMY)
                else:
                    columns = FRAME * crops[i].shape[1] / strips[i].shape[1]
                    yield i, self._twins.settle(chances), columns
            strips = wider

    def _run(self, strips: dict[int, np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
        by_width = defaultdict(list)
        for i, strip in strips.items():
            by_width[math.ceil(strip.shape[1] / _WIDTH_STEP) * _WIDTH_STEP].append(i)
        for width, indices in sorted(by_width.items()):
            size = max(1, _BATCH_COLUMNS // width)
            for start in range(0, len(indices), size):
                batch = indices[start : start + size]
                [logits] = self._session.run(
                    None, {"pixels": stack([strips[i] for i in batch], width)}
                )
                yield from zip(batch, softmax(logits), strict=True)

    def confidence(self, text: str, chance: float) -> float:
        """The calibrated chance that `text` is right."""
        slope, intercept = self.manifest.calibration
        confidence = (1 + math.tanh((slope * log_odds(chance) + intercept) / 2)) / 2
        return confidence * _UNKNOWN_CONFIDENCE if UNKNOWN in text else confidence


def _letters_per_frame(chances: np.ndarray) -> float:
    fires = firing_frames(chances.argmax(1))
    return (len(fires) - 1) / float(fires[-1] - fires[0]) if len(fires) >= 4 else 0.0

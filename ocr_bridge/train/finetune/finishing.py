"""From tuned networks to a whole model folder, calibrated through the code that will serve it."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ocr_bridge.detect.learned import LearnedDetector
from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.metrics import PageScorer, TextScorer
from ocr_bridge.model_folder import Manifest, ModelFolder, files_in, write_manifest
from ocr_bridge.recognize.ctc import Token, best_tokens
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.scripts import flip_right_to_left
from ocr_bridge.train import calibrate
from ocr_bridge.train.export import save_network
from ocr_bridge.train.finetune.corpus import Example, WholePage
from ocr_bridge.train.finetune.learner import Learner

INT8_EXAMPLES = {"recognizer": 48, "detector": 12}
MOST_TRIAL_PAGES = 40
LEAST_GAIN = 0.1  # of the errors, since a detector has seen the pages that it is tried on


def write_folder(
    out: Path, parent: ModelFolder, manifest: Manifest, learners: dict[str, Learner]
) -> None:
    """Whatever was not trained comes from the parent. That includes the lexicon: a model may read
    for people who are not allowed to see the words it learnt from."""
    for file in files_in(parent.path):
        shutil.copyfile(file, out / file.name)
    for name, learner in learners.items():
        examples: list[np.ndarray] = []
        while len(examples) < INT8_EXAMPLES[name]:
            examples += list(next(learner.batches)["pixels"][:6, 0].numpy())
        save_network(learner.net, out, name, examples)
    write_manifest(out, manifest)


def keep_better_detector(
    out: Path, parent: ModelFolder, pages: Sequence[WholePage], threads: int, deadline: float
) -> bool:
    """Put the parent's detector back unless the tuned one reads the user's pages clearly better.

    Where the parent finds nearly everything, tuning can only lose words. Returns whether it stays.
    """
    engine = NativeEngine(out, threads)
    detectors = LearnedDetector(parent, threads), engine.detector
    old, new = tallies = PageScorer(), PageScorer()
    for page in pages[:MOST_TRIAL_PAGES]:
        labels = [replace(word, text=flip_right_to_left(word.text)) for word in page.words]
        for detector, tally in zip(detectors, tallies, strict=True):
            engine.detector = detector
            tally.add(labels, engine.read(page.grey, orient=False).words, page.ignored)
        if time.monotonic() > deadline:
            break
    if new.scores()["cer"] < (1 - LEAST_GAIN) * old.scores()["cer"]:
        return True
    for file in parent.path.glob("detector.*"):
        shutil.copyfile(file, out / file.name)
    return False


class Trial:
    """A model folder's readings of the held-out examples."""

    def __init__(self, folder: ModelFolder, examples: Sequence[Example], threads: int) -> None:
        recognizer = Recognizer(folder, threads)
        self._tally = TextScorer()
        self._words: list[tuple[Token, bool]] = []
        for batch, frames, _ in recognizer.scan([example.crop for example in examples]):
            for i, tokens in zip(batch, best_tokens(frames, recognizer.alphabet), strict=True):
                label = examples[i].text
                self._tally.add(label, " ".join(token.text for token in tokens))
                self._words += [(token, token.text in label.split()) for token in tokens]

    def scores(self) -> dict[str, float]:
        return {name: round(self._tally.scores()[name], 2) for name in ("accuracy", "cer")}

    def calibration(self) -> tuple[float, float] | None:
        """A fit needs some words of both kinds."""
        right = [is_right for _, is_right in self._words]
        if min(right.count(True), right.count(False)) < 10:
            return None
        return calibrate.fit([token.chance for token, _ in self._words], right)

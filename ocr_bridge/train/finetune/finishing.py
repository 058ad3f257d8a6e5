"""From tuned networks to a whole model folder, calibrated through the code that will serve it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ocr_bridge.metrics import Tally
from ocr_bridge.model_folder import FILES, Manifest, ModelFolder, write_manifest
from ocr_bridge.recognize.ctc import Token, best_tokens
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.train import calibrate
from ocr_bridge.train.export import save_network
from ocr_bridge.train.finetune.corpus import Example
from ocr_bridge.train.finetune.learner import Learner

INT8_EXAMPLES = {"recognizer": 48, "detector": 12}


def write_folder(
    out: Path, parent: ModelFolder, manifest: Manifest, learners: dict[str, Learner]
) -> None:
    """Whatever was not trained comes from the parent. That includes the lexicon: a model may read
    for people who are not allowed to see the words it learnt from."""
    for name in FILES:
        shutil.copyfile(parent.path / name, out / name)
    for name, learner in learners.items():
        examples: list[np.ndarray] = []
        while len(examples) < INT8_EXAMPLES[name]:
            examples += list(next(learner.batches)["pixels"][:6, 0].numpy())
        save_network(learner.net, out, examples)
    write_manifest(out, manifest)


class Trial:
    """A model folder's readings of the held-out examples."""

    def __init__(self, folder: ModelFolder, examples: Sequence[Example], threads: int) -> None:
        recognizer = Recognizer(folder, threads)
        self._tally = Tally()
        self._words: list[tuple[Token, bool]] = []
        for i, chances in recognizer.chances([example.crop for example in examples]):
            tokens, label = best_tokens(chances, recognizer.alphabet), examples[i].text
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

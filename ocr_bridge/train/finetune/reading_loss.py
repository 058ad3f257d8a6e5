"""What a recogniser is tuned to lower: its errors, and its distance from the parent's judgement."""

import torch
from torch import Tensor

from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.train.devices import Batch, best_device, low_precision
from ocr_bridge.train.export import load_recognizer
from ocr_bridge.train.losses import ctc_loss, fold_case

TEMPERATURE = 2.0


class ReadingLoss:
    """CTC on the user's words and on new characters. On the rest, distillation from the parent.

    It has seen a thousand fonts and the synthetic words have fifty, so their labels would narrow
    it, while its own doubts about them keep it as it was (Li and Hoiem, 2016).
    """

    def __init__(
        self, parent: ModelFolder, alphabet: Alphabet, distillation: float, ignore_case: bool
    ) -> None:
        self._device, self._distillation = best_device(), distillation
        self._teacher = load_recognizer(parent).eval().requires_grad_(False)
        self._teacher.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._old_classes = len(parent.manifest.alphabet) + 1
        pairs = torch.tensor(alphabet.case_pairs(), device=self._device)
        self._case_pairs = pairs if ignore_case else None

    def __call__(self, logits: Tensor, batch: Batch) -> Tensor:
        logits, labels, lengths = logits.float(), batch["labels"], batch["length"]
        known = ~batch["real"] & (labels < self._old_classes).all(1)
        new, loss = ~known, 0 * logits.sum()
        if new.any():
            folded, its_lengths = logits[new], lengths[new.cpu()]
            if self._case_pairs is not None:
                folded = fold_case(folded, batch["real"][new], self._case_pairs)
            loss += ctc_loss(folded, labels[new], its_lengths) * _characters(its_lengths)
        if known.any():
            with low_precision(self._device):
                taught = _softened(self._teacher(batch["pixels"][known]).float())
            own = _softened(logits[known])[..., : self._old_classes]
            loss += self._distillation * (taught.exp() * (taught - own)).sum()
        return loss / _characters(lengths)


def _softened(logits: Tensor) -> Tensor:
    return (logits / TEMPERATURE).log_softmax(2)


def _characters(lengths: Tensor) -> int:
    return max(int(lengths.sum()), len(lengths))

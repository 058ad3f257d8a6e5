"""Teaches a copy of the Western recogniser more alphabets, typewriters and handwriting.

It is made for one processor core, and resumes after a crash.
"""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils import parametrize

from ocr_bridge.recognize.alphabet import LATIN, MULTILINGUAL, RARE_SIGNS, Alphabet
from ocr_bridge.train.devices import Batch, low_precision
from ocr_bridge.train.losses import ctc_loss, fold_case
from ocr_bridge.train.networks import RecognizerNet
from ocr_bridge.train.pretrain.head import share_parts, start_new_letters
from ocr_bridge.train.pretrain.muon import Muon

log = logging.getLogger(__name__)

MUON_RATE, ADAM_RATE, HEAD_RATE = 2e-3, 7e-4, 2e-3
BATCHES_A_STEP = 3
WARM_UP_STEPS = 40
DISTILLATION = 1.0
# Rare signs are drilled far more often than documents hold them. The finished network's odds of
# each are divided by this (logit adjustment), or a worn @ would be read as ₴.
SIGNS_OVERSAMPLED = 10
CHECKPOINT_SECONDS = 60
_CPU = torch.device("cpu")


class Trainer:
    def __init__(self, western: RecognizerNet) -> None:
        self.alphabet = Alphabet(MULTILINGUAL)
        self.teacher = western.eval().requires_grad_(False)
        self.net = western.with_classes(len(self.alphabet))
        start_new_letters(self.net.head, Alphabet(LATIN), self.alphabet)
        share_parts(self.net.head, self.alphabet)
        for net in (self.teacher, self.net):
            net.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        # Batches of one width differ in what they hold, so the normalisation's statistics stay.
        for module in self.net.modules():
            module.training = not isinstance(module, nn.BatchNorm2d)
        kernels = [w for w in self.net.parameters() if w.ndim == 4 and w.shape[1] > 1]
        head = list(self.net.head.parameters())
        rest = [w for w in self.net.parameters() if w not in {*kernels, *head}]
        self.muon = Muon(kernels)
        self.adam = torch.optim.Adam(
            [{"params": rest}, {"params": head}], betas=(0.9, 0.98), fused=True
        )
        self._case_pairs = torch.tensor(self.alphabet.case_pairs())
        self.steps, self.seconds = 0, 0.0

    def step(self, batches: Sequence[Batch], share_of_rate: float) -> float:
        self.net.zero_grad()
        characters, total = sum(int(batch["length"].sum()) for batch in batches), 0.0
        for batch in batches:
            loss = self._summed_loss(batch) / max(characters, 1)
            loss.backward()
            total += loss.item()
        if nn.utils.clip_grad_norm_(self.net.parameters(), 1.0, foreach=True).isfinite():
            self.steps += 1
            groups = *self.muon.param_groups, *self.adam.param_groups
            for group, rate in zip(groups, (MUON_RATE, ADAM_RATE, HEAD_RATE), strict=True):
                group["lr"] = rate * share_of_rate * min(1, self.steps / WARM_UP_STEPS)
            self.muon.step()
            self.adam.step()
        return total

    def _summed_loss(self, batch: Batch) -> Tensor:
        """CTC, and on Western print also distillation from the Western recogniser."""
        pixels, lengths, caseless = batch["pixels"], batch["length"], batch["caseless"]
        with low_precision(_CPU):
            logits = self.net(pixels)
        folded = logits
        if caseless.any():
            rows = caseless.nonzero()[:, 0]
            either_case = fold_case(logits[rows], caseless[rows], self._case_pairs)
            folded = logits.index_copy(0, rows, either_case)
        loss = ctc_loss(folded, batch["labels"], lengths) * max(int(lengths.sum()), len(lengths))
        familiar = batch["familiar"] & (batch["labels"] <= LATIN.index("~") + 1).all(1)
        if familiar.any():
            with low_precision(_CPU):
                taught = self.teacher(pixels[familiar]).log_softmax(2)
            own = logits[familiar].log_softmax(2)[..., : taught.shape[2]]
            loss += DISTILLATION * (taught.exp() * (taught - own)).sum()
        return loss

    def train(self, batches: Iterator[Batch], seconds: float, checkpoint: Path) -> None:
        """Until `seconds` have been spent in all. The rate falls to nothing along the way."""
        losses: list[float] = []
        started, saved = time.monotonic() - self.seconds, self.seconds
        while self.seconds < seconds:
            share_of_rate = 1 - self.seconds / seconds
            losses.append(self.step(list(islice(batches, BATCHES_A_STEP)), share_of_rate))
            self.seconds = time.monotonic() - started
            if self.seconds >= min(saved + CHECKPOINT_SECONDS, seconds):
                self.save(checkpoint)
                mean = sum(losses) / len(losses)
                log.info("%4.0f s, step %d: multilingual %.4f", self.seconds, self.steps, mean)
                saved, losses = self.seconds, []

    def save(self, checkpoint: Path) -> None:
        state = {name: t.contiguous() for name, t in self.net.state_dict().items()}
        clock = {"seconds": str(self.seconds)}
        save_file(state, partial := checkpoint.with_suffix(".partial"), clock)
        partial.replace(checkpoint)

    def resume(self, checkpoint: Path) -> None:
        """The optimisers start afresh, so the rate warms up again."""
        self.net.load_state_dict(load_file(checkpoint))
        with safe_open(checkpoint, "pt") as file:
            self.seconds = float(file.metadata()["seconds"])

    def finished_network(self) -> RecognizerNet:
        parametrize.remove_parametrizations(self.net.head, "weight")
        with torch.no_grad():
            self.net.head.bias[self.alphabet.encode(RARE_SIGNS)] -= math.log(SIGNS_OVERSAMPLED)
        return self.net

"""Trains both networks side by side for a set time, on synthetic pages and real receipts."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ocr_bridge.train.feed import Feed
from ocr_bridge.train.losses import ctc_loss, detector_loss, fold_case
from ocr_bridge.train.networks import DetectorNet, RecognizerNet

log = logging.getLogger(__name__)

Batch = dict[str, Tensor]
PEAK_RATE = 2e-3
REPORT_SECONDS = 20


def learning_rate(progress: float) -> float:
    """A share of the peak: up quickly, level, then down to nothing over the last two thirds."""
    return max(0.0, min(progress / 0.03 + 0.01, 1.0, (1 - progress) / 0.66))


class Learner:
    """A network and its optimiser. It carries on from `checkpoint` if that exists."""

    def __init__(self, net: nn.Module, checkpoint: Path, device: torch.device) -> None:
        if checkpoint.exists():
            net.load_state_dict(load_file(checkpoint))
        self.net = net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.checkpoint, self.device = checkpoint, device
        self.losses: list[Tensor] = []
        groups = [
            {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": 0.05},
            {"params": [p for p in net.parameters() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98))

    def step(self, batch: Batch, loss_of: Callable[[Tensor, Batch], Tensor], rate: float) -> None:
        with torch.autocast(self.device.type, torch.bfloat16):
            scores = self.net(batch["pixels"])
        loss = loss_of(scores, batch)
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.net.parameters(), 1.0)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        self.losses.append(loss.detach())

    def save(self) -> float:
        """Write the checkpoint, and return the mean loss since the last one."""
        loss, self.losses = float(torch.stack(self.losses).mean()), []
        if not np.isfinite(loss):
            raise RuntimeError("Training has diverged. The last checkpoint is kept.")
        state = {name: t.cpu().contiguous() for name, t in self.net.state_dict().items()}
        save_file(state, partial := self.checkpoint.with_suffix(".partial"))
        partial.replace(self.checkpoint)
        return loss


def train(feed: Feed, folder: Path, seconds: float) -> tuple[RecognizerNet, DetectorNet]:
    """Train on a feed that is running. Checkpoints in `folder` are read, and kept up to date."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    reader = Learner(RecognizerNet(len(feed.alphabet)), folder / "recognizer.safetensors", device)
    finder = Learner(DetectorNet(), folder / "detector.safetensors", device)
    pairs = torch.tensor(feed.alphabet.case_pairs(), device=device)

    def reading_loss(logits: Tensor, batch: Batch) -> Tensor:
        folded = fold_case(logits.float(), batch["caseless"], pairs)
        return ctc_loss(folded, batch["labels"], batch["length"])

    started = reported = time.monotonic()
    for step, (strips, tiles) in enumerate(_batches(feed, device), 1):
        now = time.monotonic()
        rate = PEAK_RATE * learning_rate((now - started) / seconds) * min(1, step / 200)
        reader.step(strips, reading_loss, rate)
        finder.step(tiles, lambda scores, batch: detector_loss(scores, batch["targets"]), rate)
        if (over := now > started + seconds) or now > reported + REPORT_SECONDS:
            feed.check()
            drawn = sum(ring.written for ring in feed.strips.values())
            message = "%4.0f s, step %d, %d strips drawn: recogniser %.4f, detector %.4f"
            log.info(message, now - started, step, drawn, reader.save(), finder.save())
            reported = now
        if over:
            break
    return reader.net, finder.net


def _batches(feed: Feed, device: torch.device) -> Iterator[tuple[Batch, Batch]]:
    """Strips of one width, and tiles. The next pair is gathered while this one is learnt."""
    rng, on_gpu = np.random.default_rng(0), device.type == "cuda"
    columns, tiles = (98_304, 32) if on_gpu else (4096, 2)

    def gather() -> list[Batch]:
        shares = np.array([width * ring.written for width, ring in feed.strips.items()], float)
        width = int(rng.choice(list(feed.strips), p=shares / shares.sum()))
        drawn = feed.strips[width].draw(rng, columns // width), feed.tiles.draw(rng, tiles)
        tensors = [{name: torch.from_numpy(a) for name, a in batch.items()} for batch in drawn]
        return [{n: t.pin_memory() if on_gpu else t for n, t in b.items()} for b in tensors]

    while feed.tiles.written < 8 * tiles:
        feed.check()
        time.sleep(0.1)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(gather)
        while True:
            batches, coming = coming.result(), pool.submit(gather)
            # CTC takes its lengths on the CPU.
            strips, maps = (
                {n: t if n == "length" else t.to(device, non_blocking=True) for n, t in b.items()}
                for b in batches
            )
            yield strips, maps

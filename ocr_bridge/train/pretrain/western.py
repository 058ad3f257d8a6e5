"""Trains the detector and the Western recogniser side by side, on synthetic pages and receipts."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ocr_bridge.train.devices import Batch, best_device
from ocr_bridge.train.losses import ctc_loss, detector_loss, fold_case
from ocr_bridge.train.networks import DetectorNet, RecognizerNet
from ocr_bridge.train.pretrain.feed import Feed
from ocr_bridge.train.pretrain.optimiser import NetworkOptimiser

log = logging.getLogger(__name__)

PEAK_RATE = 1.5e-3
REPORT_SECONDS = 20


def learning_rate(progress: float) -> float:
    """A share of the peak: up quickly, level, then down to nothing over the last two thirds."""
    return max(0.0, min(progress / 0.03 + 0.01, 1.0, (1 - progress) / 0.66))


def train(feed: Feed, folder: Path, seconds: float) -> None:
    """Train on a feed that is running. Checkpoints in `folder` are read, and kept up to date.

    A run that was cut short goes on from its place in the schedule. After one that ended, the
    schedule starts again.
    """
    device = best_device()
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    reader = NetworkOptimiser(
        RecognizerNet(len(feed.alphabet)), folder / "recognizer.safetensors", device
    )
    finder = NetworkOptimiser(DetectorNet(), folder / "detector.safetensors", device)
    pairs = torch.tensor(feed.alphabet.case_pairs(), device=device)

    def reading_loss(logits: Tensor, batch: Batch) -> Tensor:
        folded = fold_case(logits.float(), batch["caseless"], pairs)
        return ctc_loss(folded, batch["labels"], batch["length"])

    clock, reported = folder / "seconds.txt", time.monotonic()
    started = reported - (float(clock.read_text()) if clock.exists() else 0)
    for step, (strips, tiles) in enumerate(_batches(feed, device), 1):
        now = time.monotonic()
        rate = PEAK_RATE * learning_rate((now - started) / seconds) * min(1, step / 200)
        finder.step(tiles, lambda scores, batch: detector_loss(scores, batch["targets"]), rate)
        reader.step(strips, reading_loss, rate)
        if (over := now > started + seconds) or now > reported + REPORT_SECONDS:
            feed.check()
            drawn = sum(ring.written for ring in feed.strips.values())
            message = "%4.0f s, step %d, %d strips drawn: recogniser %.4f, detector %.4f"
            log.info(message, now - started, step, drawn, reader.save(), finder.save())
            clock.write_text(str(now - started))
            reported = now
        if over:
            clock.unlink()
            return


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
            yield batches[0], batches[1]

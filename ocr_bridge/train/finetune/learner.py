"""One network, and the steps that move its weights."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import torch
from torch import Tensor, nn

from ocr_bridge.train.devices import Batch, best_device, low_precision

# New characters live in the last layer. It goes first and fastest, or its early errors would
# bend features that were good already.
BODY = {"speed": 1, "warm_up_steps": 200}
HEAD = {"speed": 5, "warm_up_steps": 10}
# Weight decay, but towards the parent's weights: what the new labels do not need is not lost.
PULL = 1 / 1500  # of the way, in a step


class Learner:
    """A step takes a batch on each of `threads`, and the next ones are drawn meanwhile.

    The layers are too small to share between cores, which would wait for each other at every one.
    """

    def __init__(
        self,
        net: nn.Module,
        batches: Iterator[Batch],
        loss_of: Callable[[Tensor, Batch], Tensor],
        rate: float,
        threads: int,
    ) -> None:
        self.device = best_device()
        self.net = net.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        # Small batches of one width would spoil the normalisation's statistics, so they stay.
        for module in net.modules():
            module.training = not isinstance(module, nn.BatchNorm2d)
        self.batches, self.loss_of, self.rate = batches, loss_of, rate
        self._weights = list(net.parameters())
        self._parents = [weight.detach().clone() for weight in self._weights]
        head = set(net.get_submodule("head").parameters())
        groups = [
            {"params": [w for w in self._weights if w not in head], **BODY},
            {"params": [w for w in self._weights if w in head], **HEAD},
        ]
        self._adam = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
        self._pool, self._threads = ThreadPoolExecutor(threads), threads
        self._drawn = list(islice(batches, threads))
        self._losses: list[float] = []
        self._steps = 0

    def step(self, share_of_rate: float) -> None:
        under_way = self._pool.map(self._gradients, self._drawn)
        self._drawn = list(islice(self.batches, self._threads))
        losses, gradients = zip(*under_way, strict=True)
        for weight, first, *others in zip(self._weights, *gradients, strict=True):
            # The fused optimiser needs a gradient laid out in memory as its weight is.
            weight.grad = torch.empty_like(weight).copy_(sum(others, first))
        if not nn.utils.clip_grad_norm_(self._weights, self._threads, foreach=True).isfinite():
            return
        self._steps += 1
        self._losses += losses
        for group in self._adam.param_groups:
            warmth = min(1, self._steps / group["warm_up_steps"])
            group["lr"] = self.rate * share_of_rate * warmth * group["speed"]
        self._adam.step()
        for weight, parent in zip(self._weights, self._parents, strict=True):
            weight.data.lerp_(parent, PULL * share_of_rate)

    def _gradients(self, batch: Batch) -> tuple[float, tuple[Tensor, ...]]:
        batch = {name: t if name == "length" else t.to(self.device) for name, t in batch.items()}
        with low_precision(self.device):
            scores = self.net(batch["pixels"])
        loss = self.loss_of(scores, batch)
        return loss.item(), torch.autograd.grad(loss, self._weights)

    def mean_loss(self) -> float | None:
        """Since the last time this was asked."""
        losses, self._losses = self._losses, []
        return round(sum(losses) / len(losses), 4) if losses else None

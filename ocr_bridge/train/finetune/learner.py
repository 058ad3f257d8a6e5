"""One network, and the steps that move its weights."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

from ocr_bridge.train.finetune.mixing import Batch

WARM_UP_STEPS = 40
MOMENTUM = 0.9


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, it is emulated, and far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    can_ask = hasattr(torch.cpu, "get_capabilities")  # Older releases cannot say.
    return can_ask and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Learner:
    """Muon moves the inner weight matrices, and Adam the rest.

    Muon (Jordan and others, 2024) takes an equally long step in every direction of a matrix,
    which counts for much in a run of a few thousand steps.
    """

    def __init__(
        self,
        net: nn.Module,
        batches: Iterator[Batch],
        loss_of: Callable[[Tensor, Batch], Tensor],
        rate: float,
    ) -> None:
        self.device = best_device()
        self.net = net.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        # Small batches of one width would spoil the normalisation's statistics, so they stay.
        for module in net.modules():
            module.training = not isinstance(module, nn.BatchNorm2d)
        self.batches, self.loss_of, self.rate = batches, loss_of, rate
        self.losses: list[float] = []
        self._steps, self._bfloat16 = 0, has_fast_bfloat16(self.device)
        self._momenta = {
            weight: torch.zeros_like(weight)
            for name, weight in net.named_parameters()
            if weight.ndim > 1 and weight.shape[1] > 1 and not name.startswith("head")
        }
        rest = [weight for weight in net.parameters() if weight not in self._momenta]
        self._adam = torch.optim.Adam(rest, betas=(MOMENTUM, 0.98), fused=True)

    def step(self, share_of_rate: float) -> None:
        batch = next(self.batches)
        batch = {name: t if name == "length" else t.to(self.device) for name, t in batch.items()}
        with torch.autocast(self.device.type, torch.bfloat16, self._bfloat16):
            scores = self.net(batch["pixels"])
        loss = self.loss_of(scores, batch)
        self.net.zero_grad()
        loss.backward()
        if not nn.utils.clip_grad_norm_(self.net.parameters(), 1.0, foreach=True).isfinite():
            return
        self._steps += 1
        rate = self.rate * min(share_of_rate, self._steps / WARM_UP_STEPS)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._muon_step(rate)
        self.losses.append(loss.item())

    @torch.no_grad()
    def _muon_step(self, rate: float) -> None:
        for weight, momentum in self._momenta.items():
            assert weight.grad is not None
            ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM).flatten(1)
            update = _orthogonal(ahead.bfloat16() if self._bfloat16 else ahead)
            # This scale gives the update the size that Adam's has.
            weight.sub_(update.reshape(weight.shape), alpha=0.2 * rate * max(update.shape) ** 0.5)

    def mean_loss(self) -> float | None:
        """Since the last time this was asked."""
        losses, self.losses = self.losses, []
        return round(sum(losses) / len(losses), 4) if losses else None


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        blend = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, blend, matrix, beta=3.4445)
    return matrix

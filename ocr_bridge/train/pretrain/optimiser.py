"""One network's training step and checkpoint."""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ocr_bridge.train.devices import Batch, low_precision


class NetworkOptimiser:
    """A network and its optimiser. It carries on from `checkpoint` if that exists."""

    def __init__(self, net: nn.Module, checkpoint: Path, device: torch.device) -> None:
        if checkpoint.exists():
            net.load_state_dict(load_file(checkpoint))
        self.net = net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.checkpoint, self.device = checkpoint, device
        self.losses: list[Tensor] = []
        on_gpu = device.type == "cuda"
        groups = [
            {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": 0.05},
            {"params": [p for p in net.parameters() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.rate = torch.tensor(0.0, device=device)
        self.optimizer = torch.optim.AdamW(groups, self.rate, (0.9, 0.98), capturable=on_gpu)
        # With a stream of its own, it works in the gaps that the other network leaves.
        self.stream = torch.cuda.Stream() if on_gpu else None
        self._recordings: dict[torch.Size, _Recording] = {}

    def step(self, batch: Batch, loss_of: Callable[[Tensor, Batch], Tensor], rate: float) -> None:
        with torch.cuda.stream(self.stream):
            # CTC takes its lengths on the CPU.
            batch = {
                name: tensor if name == "length" else tensor.to(self.device, non_blocking=True)
                for name, tensor in batch.items()
            }
            pixels = batch["pixels"]
            if self.stream and pixels.shape not in self._recordings:
                self._recordings[pixels.shape] = _Recording(self, pixels)
            passes = self._recordings.get(pixels.shape, self)
            scores = passes.forward(pixels)
            loose = scores.detach().requires_grad_()
            loss = loss_of(loose, batch)
            self.rate.fill_(rate)
            passes.backward(scores, torch.autograd.grad(loss, loose)[0])
            self.losses.append(loss.detach())

    def forward(self, pixels: Tensor) -> Tensor:
        with low_precision(self.device):
            return self.net(pixels)

    def backward(self, scores: Tensor, gradient: Tensor) -> None:
        self.optimizer.zero_grad()
        scores.backward(gradient)
        nn.utils.clip_grad_norm_(self.net.parameters(), 1.0)
        self.optimizer.step()

    def save(self) -> float:
        """Write the checkpoint, and return the mean loss since the last one."""
        with torch.cuda.stream(self.stream):
            loss, self.losses = torch.stack(self.losses).mean().cpu(), []
            state = {name: t.cpu().contiguous() for name, t in self.net.state_dict().items()}
        if not loss.isfinite():
            raise RuntimeError("Training has diverged. The last checkpoint is kept.")
        save_file(state, partial := self.checkpoint.with_suffix(".partial"))
        partial.replace(self.checkpoint)
        return float(loss)


class _Recording:
    """A network's two passes as CUDA graphs, for one shape of batch.

    Networks this small keep a GPU waiting on Python most of the time otherwise. The loss stays
    outside, because CTC cannot be recorded.
    """

    def __init__(self, optimiser: NetworkOptimiser, pixels: Tensor) -> None:
        self.pixels = pixels.clone()
        optimiser.rate.zero_()
        for _ in range(2):  # cuDNN picks its kernels, and the optimiser makes its state
            self.gradient = torch.zeros_like(scores := optimiser.forward(self.pixels))
            optimiser.backward(scores, self.gradient)
        del scores
        optimiser.optimizer.zero_grad()
        self._forward, self._backward = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        pool = torch.cuda.graph_pool_handle()
        # Another thread pins the next batch meanwhile.
        with torch.cuda.graph(self._forward, pool, optimiser.stream, "relaxed"):
            scores = optimiser.forward(self.pixels)
        with torch.cuda.graph(self._backward, pool, optimiser.stream, "relaxed"):
            optimiser.backward(scores, self.gradient)
        self.scores = scores.detach()

    def forward(self, pixels: Tensor) -> Tensor:
        self.pixels.copy_(pixels)
        self._forward.replay()
        return self.scores

    def backward(self, scores: Tensor, gradient: Tensor) -> None:
        self.gradient.copy_(gradient)
        self._backward.replay()

"""Where training runs, and in what precision."""

from functools import cache

import torch

Batch = dict[str, torch.Tensor]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def low_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(
        device.type, torch.bfloat16, _has_fast_bfloat16(device), cache_enabled=False
    )


@cache
def _has_fast_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, it is emulated, and far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    can_ask = hasattr(torch.cpu, "get_capabilities")  # Older releases cannot say.
    return can_ask and bool(torch.cpu.get_capabilities().get("avx512_bf16"))

"""What a run leaves behind as it goes, so that a crash costs it seconds."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn


@dataclass
class Position:
    """`recipe` is a digest of the labels and settings. Another run's checkpoint is of no use."""

    recipe: str
    progress: float = 0.0
    steps: int = 0
    seconds: float = 0.0


def write(path: Path, nets: nn.Module, position: Position) -> None:
    state = {name: tensor.cpu().contiguous() for name, tensor in nets.state_dict().items()}
    partial = path.with_suffix(".partial")
    partial.write_bytes(save(state, {"position": msgspec.json.encode(position).decode()}))
    partial.replace(path)


def position_in(path: Path, recipe: str) -> Position:
    try:
        with safe_open(path, "pt") as file:
            position = msgspec.json.decode(file.metadata()["position"], type=Position)
    except (FileNotFoundError, SafetensorError):
        return Position(recipe)
    return position if position.recipe == recipe else Position(recipe)


def restore(path: Path, nets: nn.Module) -> None:
    nets.load_state_dict(load_file(path))

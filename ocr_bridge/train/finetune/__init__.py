"""Teaching an existing model a user's labels within a set time, without its forgetting the rest."""

from importlib.util import find_spec

from ocr_bridge.errors import NotInstalled, pip_install

PACKAGES = ("torch", "onnx", "safetensors")
INSTALL = pip_install(*PACKAGES)
NOT_INSTALLED = f"Training needs PyTorch. Install it with: {INSTALL}"
# In the output folder while a run is under way. The same command again carries on from it.
CHECKPOINT = "checkpoint.safetensors"
# A reading this confident may stand in for a label.
SURE_READING = 0.98


def can_train() -> bool:
    return all(map(find_spec, PACKAGES))


def require_packages() -> None:
    if not can_train():
        raise NotInstalled(NOT_INSTALLED)

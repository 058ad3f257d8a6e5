"""The OCR engines, behind one interface. Each is imported only when asked for."""

import os
import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ocr_bridge.errors import OcrError

if TYPE_CHECKING:
    from ocr_bridge.engines.protocol import Engine

ENTRY_POINTS = "ocr_bridge.engines"
BUILT_IN = {
    "native": "ocr_bridge.engines.native:NativeEngine",
    "tesseract": "ocr_bridge.engines.tesseract:TesseractEngine",
    "ppocr": "ocr_bridge.engines.ppocr:PpocrEngine",
}


class _Engines(Mapping[str, str]):
    """Each engine's class by its name. Installed packages are searched only if need be."""

    def __getitem__(self, name: str) -> str:
        return BUILT_IN.get(name) or _installed()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(BUILT_IN | _installed())

    def __len__(self) -> int:
        return len(BUILT_IN | _installed())


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {
        point.name: f"{point.module}:{point.attr}" for point in entry_points(group=ENTRY_POINTS)
    }


ENGINES = _Engines()


def load(
    name: str = "native", model: str | os.PathLike[str] | None = None, threads: int = 1
) -> "Engine":
    """An engine in this process, with the model in the folder `model` or else its own."""
    if name not in ENGINES:
        raise OcrError(f"There is no engine called {name!r}. Choose from {', '.join(ENGINES)}.")
    folder = None if model is None else Path(model)
    if folder is not None and not folder.is_dir():
        raise OcrError(f"The model folder {folder} does not exist.")
    return pkgutil.resolve_name(ENGINES[name])(folder, threads)

"""The OCR engines, behind one interface. Each is imported only when asked for."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from ocr_bridge.errors import OcrError

if TYPE_CHECKING:
    from ocr_bridge.engines.protocol import Engine

ENGINES = {
    "native": "ocr_bridge.engines.native:NativeEngine",
    "tesseract": "ocr_bridge.engines.tesseract:TesseractEngine",
    "ppocr": "ocr_bridge.engines.ppocr:PpocrEngine",
}


def load(name: str = "native", model: Path | None = None, threads: int = 1) -> "Engine":
    if name not in ENGINES:
        raise OcrError(f"There is no engine called {name!r}. Choose from {', '.join(ENGINES)}.")
    if model is not None and not model.is_dir():
        raise OcrError(f"The model folder {model} does not exist.")
    return pkgutil.resolve_name(ENGINES[name])(model, threads)

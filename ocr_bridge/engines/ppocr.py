"""PaddleOCR's models, through RapidOCR."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ocr_bridge.engines.turning import read_upright
from ocr_bridge.errors import NotInstalled, OcrError, pip_install
from ocr_bridge.imaging import Pixels
from ocr_bridge.page import Page, Reading, Word


class PpocrEngine:
    """`model` is a folder with one `*det*.onnx` and one `*rec*.onnx`. Default: RapidOCR's own.

    Every file is named to RapidOCR, which would otherwise download what it lacks.
    """

    reads_colour = True

    def __init__(self, model: Path | None = None, threads: int = 1) -> None:
        try:
            import rapidocr
        except ImportError as error:
            install = pip_install("rapidocr")
            raise NotInstalled(f"RapidOCR is not installed. Install it with: {install}") from error
        folder = model or Path(rapidocr.__file__).with_name("models")
        recognizer = _only(folder, "*rec*.onnx")
        settings = {
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.return_word_box": True,
            "Det.model_path": str(_only(folder, "*det*.onnx")),
            "Rec.model_path": str(recognizer),
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
        if not _holds_alphabet(recognizer):
            settings["Rec.rec_keys_path"] = str(_only(folder, "*.txt"))
        # Its annotations leave open which of four kinds of result a call gives.
        self._ocr: Any = rapidocr.RapidOCR(params=settings)
        # RapidOCR loads each model on first use, which has to come before a jail closes.
        sample = np.full((64, 256), 255, np.uint8)
        cv2.putText(sample, "Total", (20, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (0,), 2)
        self._words(sample)
        self.recognize([sample])

    def read(self, image: Pixels, *, orient: bool = True) -> Page:
        return read_upright(self._words, image, orient)

    def recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        if not crops:
            return []
        result = self._ocr.recognize_txt([_bgr(crop) for crop in crops])
        return [Reading(*pair) for pair in zip(result.txts, map(float, result.scores), strict=True)]

    def _words(self, image: Pixels) -> list[Word]:
        result = self._ocr(_bgr(image))
        words = []
        for line, found in enumerate(result.word_results if getattr(result, "txts", None) else ()):
            for text, confidence, corners in found or ():
                a, b, c, d = ((float(x), float(y)) for x, y in corners)
                words.append(Word(text, (a, b, c, d), float(confidence), line))
        return words


def _bgr(image: Pixels) -> Any:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if image.ndim == 2 else cv2.COLOR_RGB2BGR)


def _only(folder: Path, pattern: str) -> Path:
    files = list(folder.glob(pattern))
    if len(files) != 1:
        raise OcrError(f"{folder} must hold one {pattern} file, and it holds {len(files)}.")
    return files[0]


def _holds_alphabet(recognizer: Path) -> bool:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(recognizer, options)
    return "character" in session.get_modelmeta().custom_metadata_map

"""Tesseract, through its command."""

import io
import math
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from ocr_bridge.engines.turning import read_upright
from ocr_bridge.errors import BadFile, NotInstalled, OcrError
from ocr_bridge.imaging import Pixels
from ocr_bridge.page import Page, Reading, Word, quad_of

WHOLE_PAGE, SINGLE_LINE = "3", "7"
LINE_ROW, WORD_ROW = "4", "5"


class TesseractEngine:
    """`model` is a folder of `.traineddata` files, all of which are used. Default: English."""

    reads_colour = True

    def __init__(self, model: Path | None = None, threads: int = 1) -> None:
        if not (program := shutil.which("tesseract")):
            raise NotInstalled(
                "Tesseract is not installed. Run `apt install tesseract-ocr` "
                "or `brew install tesseract`."
            )
        self._program = program
        self._environment = os.environ | {"OMP_THREAD_LIMIT": str(threads)}
        folder = model or self._installed_languages()
        names = sorted({file.stem for file in folder.glob("*.traineddata")} - {"osd"})
        if not names:
            raise OcrError(f"There is no .traineddata file in {folder}.")
        languages = "eng" if model is None and "eng" in names else "+".join(names)
        self._options = ["--tessdata-dir", str(folder), "-l", languages]
        self.jail_needs = {"programs": (program,), "readable": (str(folder),)}

    def read(self, image: Pixels, *, orient: bool = True) -> Page:
        def find_words(image: Pixels) -> list[Word]:
            return [word for _, word in self._words([image], WHOLE_PAGE)]

        return read_upright(find_words, image, orient)

    def recognize(self, crops: Sequence[Pixels]) -> list[Reading]:
        found: list[list[Word]] = [[] for _ in crops]
        for index, word in self._words(crops, SINGLE_LINE) if crops else ():
            found[index].append(word)
        return [
            Reading(
                " ".join(word.text for word in words),
                math.prod(word.confidence for word in words) if words else 0.0,
            )
            for words in found
        ]

    def _words(self, images: Sequence[Pixels], layout: str) -> Iterator[tuple[int, Word]]:
        """Each word with the index of its image. One TIFF holds them all, to start only once."""
        first, *rest = map(Image.fromarray, images)
        tiff = io.BytesIO()
        first.save(tiff, "TIFF", save_all=True, append_images=rest)
        arguments = ["-", "-", *self._options, "--psm", layout, "-c", "tessedit_create_tsv=1"]
        line = -1
        for row in self._run(arguments, tiff.getvalue()).split("\n"):
            cells = row.split("\t")
            line += cells[0] == LINE_ROW
            if cells[0] == WORD_ROW and (text := cells[11].strip()):
                left, top, width, height = map(int, cells[6:10])
                quad = quad_of(left, top, left + width, top + height)
                yield int(cells[1]) - 1, Word(text, quad, max(0.0, float(cells[10]) / 100), line)

    def _installed_languages(self) -> Path:
        if not (folder := re.search(r'"(.+)"', self._run(["--list-langs"]))):
            raise NotInstalled("This Tesseract is too old. Install version 5 or later.")
        return Path(folder[1])

    def _run(self, arguments: list[str], data: bytes = b"") -> str:
        command = [self._program, *arguments]
        done = subprocess.run(command, input=data, capture_output=True, env=self._environment)
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise BadFile(f"Tesseract failed. {complaint}".strip())
        return done.stdout.decode()

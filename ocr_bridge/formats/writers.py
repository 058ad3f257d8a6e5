"""Every format that labels can leave in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from ocr_bridge.formats import (
    alto,
    answers,
    doctr,
    icdar,
    jsonl,
    labelstudio,
    paddle,
    pagexml,
    pairs,
    parquet,
    sheet,
)
from ocr_bridge.formats.answers import Answer
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.records import BLANK, ExportCrop, ExportPage
from ocr_bridge.formats.text import is_one_line


@dataclass(frozen=True)
class Format:
    """A format has a writer for each kind of thing that it holds."""

    title: str
    summary: str
    crops: Callable[[Iterable[ExportCrop], Bundle], None] | None = None
    pages: Callable[[Iterable[ExportPage], Bundle], None] | None = None
    answers: Callable[[Iterable[Answer], Bundle], None] | None = None
    # A table has a column for flags, and is of use without its images.
    is_table: bool = False
    # The file that holds all the labels, if one does.
    file: str = ""
    keeps_blanks: bool = False
    needs_png: bool = False
    # Archives' tools find a page by its image's name, so that name is kept.
    keeps_names: bool = False
    # What to do with the files, where that is not obvious. It goes in the export's README.
    steps: tuple[str, ...] = ()

    def refusal(self, crop: ExportCrop) -> str:
        """Why the format cannot hold this word, if it cannot."""
        if self.is_table or (self.keeps_blanks and crop.flag == BLANK):
            return ""
        if not crop.text:
            return f"marked {crop.flag or BLANK}"
        if not self.keeps_blanks and ("\t" in crop.text or not is_one_line(crop.text)):
            return "holding a tab or a line break"
        return ""


FORMATS = {
    "jsonl": Format(
        "JSON Lines",
        "An object for each word, with its origin and confidence.",
        crops=jsonl.write,
        is_table=True,
        file=jsonl.FILE,
    ),
    "csv": Format(
        "CSV",
        "For spreadsheets. No cell can run as a formula.",
        crops=sheet.write,
        is_table=True,
        file=sheet.FILE,
    ),
    "parquet": Format(
        "Hugging Face Parquet",
        "Opens with datasets.load_dataset, images included.",
        crops=parquet.write,
        is_table=True,
    ),
    "ocr-bridge": Format(
        "ocr-bridge",
        "Crops and whole pages for ocr-bridge train and evaluate.",
        crops=jsonl.write_by_split,
        pages=partial(icdar.write, inside="pages/"),
        keeps_blanks=True,
    ),
    "paddle-rec": Format(
        "PaddleOCR recognition",
        "Crops, label lists and a dictionary.",
        crops=paddle.write_recognition,
    ),
    "doctr-rec": Format(
        "docTR recognition",
        "Crops, labels.json and a vocabulary.",
        crops=doctr.write_recognition,
    ),
    "gt-txt": Format(
        ".gt.txt pairs", "Crops for tesstrain and kraken.", crops=pairs.write, needs_png=True
    ),
    "paddle-det": Format(
        "PaddleOCR detection",
        "Pages with Label.txt, as PPOCRLabel keeps them.",
        pages=paddle.write_detection,
    ),
    "doctr-det": Format(
        "docTR detection",
        "Pages and their boxes, without text.",
        pages=doctr.write_detection,
    ),
    "icdar": Format("ICDAR 2015", "Pages, each with a text file of boxes.", pages=icdar.write),
    "page": Format(
        "PAGE XML",
        "Pages with their regions and lines, for eScriptorium, kraken and OCR-D.",
        pages=pagexml.write,
        keeps_names=True,
    ),
    "transkribus": Format(
        "PAGE XML for Transkribus",
        "The 2013 version, in a page folder beside the images.",
        pages=pagexml.write_for_transkribus,
        keeps_names=True,
    ),
    "alto": Format(
        "ALTO",
        "Pages with their blocks and lines, for eScriptorium, kraken and libraries.",
        pages=alto.write,
        keeps_names=True,
    ),
    "label-studio": Format(
        "Label Studio JSON",
        "Pages as tasks, with a labelling configuration.",
        pages=labelstudio.write,
        file=labelstudio.FILE,
        steps=labelstudio.STEPS,
    ),
    "answers": Format(
        "Raw answers",
        "What each worker typed: task, worker, text.",
        answers=answers.write,
        is_table=True,
        file=answers.FILE,
    ),
}

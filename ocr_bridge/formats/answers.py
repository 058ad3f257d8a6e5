"""Raw answers as a table of task, worker and text, for `dropturk consensus` and Crowd-Kit."""

import codecs
import csv
from collections.abc import Iterable
from typing import NamedTuple

from ocr_bridge.formats.bundle import Bundle

FILE = "answers.tsv"


class Answer(NamedTuple):
    task: int
    worker: str
    text: str
    flag: str = ""
    # The `id` of the word in the other formats. A word asked about again is a new task.
    word: int = 0
    # What the worker was shown. It may have been made wrong on purpose, as a check.
    suggestion: str = ""


def write(answers: Iterable[Answer], bundle: Bundle) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(bundle.open(FILE)), csv.excel_tab)
    writer.writerow(Answer._fields)
    writer.writerows(answers)

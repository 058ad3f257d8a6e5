"""The public data sets that the bundled model learns from, as pages and recordings."""

import gzip
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
from rapidfuzz.distance import Levenshtein

from ocr_bridge import formats
from ocr_bridge.engines.protocol import Engine
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging import decode, to_grey
from ocr_bridge.page import Page, Word
from ocr_bridge.synth.recordings import Recording

Pages = Sequence[tuple[np.ndarray, Page]]
HOLD_OUT = 15  # One page or writer in this many is kept for calibration.
# Some of the typescripts' labels were typed with Cyrillic look-alikes.
_TO_LATIN = str.maketrans("ӓӧӒӦ", "äöÄÖ")


@dataclass(frozen=True)
class RealData:
    receipts: Pages = ()
    typescripts: Pages = ()
    recordings: Sequence[Recording] = ()

    def split(self) -> tuple["RealData", "RealData"]:
        """The part to learn from, and the part that is held out."""
        held_writers = set(sorted({r.writer for r in self.recordings})[::HOLD_OUT])
        learnt, held_out = (
            RealData(
                [page for i, page in enumerate(self.receipts) if (i % HOLD_OUT == 0) == held],
                [page for i, page in enumerate(self.typescripts) if (i % HOLD_OUT == 0) == held],
                [r for r in self.recordings if (r.writer in held_writers) == held],
            )
            for held in (False, True)
        )
        return learnt, held_out


class _RecordedWord(msgspec.Struct):
    source: str
    text: str
    strokes: list[list[tuple[float, float]]]


def load_recordings(file: Path) -> list[Recording]:
    """From gzipped JSON lines, each with a word's `source` (its writer), `text` and `strokes`."""
    try:
        words = msgspec.json.Decoder(_RecordedWord).decode_lines(gzip.decompress(file.read_bytes()))
    except (OSError, EOFError, msgspec.MsgspecError) as error:
        raise BadFile(
            f"{file} does not hold pen strokes as gzipped JSON lines: {error}."
        ) from error
    return [
        Recording(w.source, w.text, [np.array(s, np.float32) for s in w.strokes]) for w in words
    ]


def load_receipts(folder: Path) -> Pages:
    receipts = []
    for grey, labels in _labelled_pages(folder):
        # Stars stand for what the labellers could not read.
        lines = [line for line in labels if "***" not in line.text]
        if words := tuple(replace(line, line=i) for i, line in enumerate(lines)):
            receipts.append((grey, Page(grey.shape[1], grey.shape[0], words)))
    return receipts


def load_typescripts(folder: Path, engine: Engine) -> Pages:
    """Pages labelled by line become pages labelled by word, with the boxes that `engine` finds."""
    pages = []
    for grey, labels in _labelled_pages(folder):
        found = engine.read(grey, orient=False).words
        on_line: list[list[Word]] = [[] for _ in labels]
        for word in sorted(found, key=lambda word: word.box[0]):
            on_line[int(np.argmin([_distance(word, line) for line in labels]))].append(word)
        words = [
            replace(word, line=i)
            for i, line in enumerate(labels)
            for word in corrected(on_line[i], line.text.translate(_TO_LATIN))
        ]
        pages.append((grey, Page(grey.shape[1], grey.shape[0], tuple(words))))
    return pages


def corrected(words: Sequence[Word], label: str) -> Iterator[Word]:
    """The words that were read, with the label's text. It is empty where the two do not match up.

    Both are cut at the spaces that they agree on.
    """
    reading = " ".join(word.text for word in words)
    cuts = [
        (block.a + i, block.b + i)
        for block in Levenshtein.opcodes(reading, label).as_matching_blocks()
        for i in range(block.size)
        if reading[block.a + i] == " "
    ]
    ends = [(-1, -1), *cuts, (len(reading), len(label))] if words else []
    for (read_from, label_from), (read_to, label_to) in pairwise(ends):
        read, text = reading[read_from + 1 : read_to], label[label_from + 1 : label_to]
        first, last = (words[reading.count(" ", 0, end)] for end in (read_from + 1, read_to))
        surplus = len(text.replace(" ", "")) - len(read.replace(" ", ""))
        fits = abs(surplus) <= (len(text) // 5 if text.count(" ") == read.count(" ") else 0)
        yield Word(text if fits else "", (first.quad[0], *last.quad[1:3], first.quad[3]))


def _distance(word: Word, line: Word) -> float:
    """From the word's middle to the line that runs through the middle of the label's box."""
    (x, y), (left, top, right, bottom) = np.mean(word.quad, 0), line.box
    return float(abs(y - (top + bottom) / 2) + max(left - x, x - right, 0))


def _labelled_pages(folder: Path) -> Iterator[tuple[np.ndarray, list[Word]]]:
    pages = sorted(formats.load(folder).pages, key=lambda page: page.image)
    if not pages:
        raise BadFile(f"{folder} has no labelled pages.")
    for page in pages:
        labels = [
            replace(word, text=unicodedata.normalize("NFC", " ".join(word.text.split())))
            for word in page.words
            if word.text.strip()
        ]
        if labels:
            yield to_grey(decode(page.image.read_bytes())), labels

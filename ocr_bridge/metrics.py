"""Scores of readings against labels, as percentages."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from ocr_bridge.page import Box, Quad, Word, box_of

MIN_PHRASE_LENGTH = 4


@dataclass
class Matches:
    hits: int = 0
    labelled: int = 0
    found: int = 0

    def add(self, labelled: Sequence[str], found: Sequence[str]) -> None:
        self.hits += (Counter(labelled) & Counter(found)).total()
        self.labelled += len(labelled)
        self.found += len(found)

    @property
    def precision(self) -> float:
        return percent(self.hits, self.found)

    @property
    def recall(self) -> float:
        return percent(self.hits, self.labelled)

    @property
    def f1(self) -> float:
        return percent(2 * self.hits, self.labelled + self.found)


@dataclass
class TextScorer:
    """Scores texts, such as those of crops, one at a time.

    Accuracy is the share of labels read exactly, and CER the edits per labelled character.
    Precision and recall count words, in any order.
    """

    ignore_case: bool = False
    labels: int = 0
    exact: int = 0
    characters: int = 0
    edits: int = 0
    words: Matches = field(default_factory=Matches)

    def add(self, label: str, reading: str) -> None:
        label, reading = self.fold(label), self.fold(reading)
        self.labels += 1
        self.exact += label == reading
        self.characters += len(label)
        self.edits += Levenshtein.distance(label, reading)
        self.words.add(label.split(), reading.split())

    def scores(self) -> dict[str, float]:
        return {
            "accuracy": percent(self.exact, self.labels),
            "precision": self.words.precision,
            "recall": self.words.recall,
            "f1": self.words.f1,
            "cer": percent(self.edits, self.characters),
        }

    def fold(self, text: str) -> str:
        text = unicodedata.normalize("NFC", " ".join(text.split()))
        return text.upper() if self.ignore_case else text


class PageScorer:
    """Scores whole pages, whose labels may be words, phrases or lines.

    Precision and recall take a page as a bag of words. Accuracy and CER compare each label with
    the words found in its box, and text found outside every box counts as edits.
    """

    def __init__(self, ignore_case: bool = False) -> None:
        self._in_place = TextScorer(ignore_case)
        self._whole = TextScorer(ignore_case)
        self._caseless, self._boxed, self._phrases = Matches(), Matches(), Matches()

    def add(
        self,
        labels: Sequence[Word],
        found: Sequence[Word],
        ignored: Iterable[Quad] = (),
        complete: bool = True,
    ) -> None:
        """Words in `ignored` regions do not count, nor, unless `complete`, any outside a label."""
        regions = [label.box for label in labels] + [box_of(quad) for quad in ignored]
        share, iou = overlaps([word.box for word in found], regions)
        texts_in: dict[int | None, list[str]] = defaultdict(list)
        counted = []
        for index, word in enumerate(found):
            inside = regions and share[index].max() >= 0.3
            home = int((share[index] + iou[index]).argmax()) if inside else None
            if complete if home is None else home < len(labels):
                texts_in[home].append(word.text)
                counted.append(index)
        for index, label in enumerate(labels):
            self._in_place.add(label.text, " ".join(texts_in[index]))
        self._in_place.edits += sum(map(len, texts_in[None]))
        self._add_bags([label.text for label in labels], [found[index].text for index in counted])
        self._add_boxed(
            labels, {index: self._whole.fold(found[index].text) for index in counted}, iou
        )

    def scores(self) -> dict[str, float]:
        return self._whole.scores() | {
            "accuracy": self._in_place.words.recall,
            "cer": self._in_place.scores()["cer"],
            "f1_caseless": self._caseless.f1,
            "f1_boxed": self._boxed.f1,
            "phrases": self._phrases.recall,
        }

    def _add_bags(self, labels: list[str], found: list[str]) -> None:
        label_text, found_text = " ".join(labels), " ".join(found)
        self._whole.add(label_text, found_text)
        self._caseless.add(label_text.upper().split(), found_text.upper().split())
        page, *phrases = ("".join(text.upper().split()) for text in (found_text, *labels))
        phrases = [phrase for phrase in phrases if len(phrase) >= MIN_PHRASE_LENGTH]
        self._phrases.add(phrases, [phrase for phrase in phrases if phrase in page])

    def _add_boxed(
        self, labels: Sequence[Word], unmatched: dict[int, str], iou: NDArray[np.float64]
    ) -> None:
        """The exact text in a box that overlaps the label's by half of their union."""
        self._boxed.labelled += len(labels)
        self._boxed.found += len(unmatched)
        for column, label in enumerate(labels):
            for index in np.flatnonzero(iou[:, column] >= 0.5).tolist():
                if unmatched.get(index) == self._whole.fold(label.text):
                    del unmatched[index]
                    self._boxed.hits += 1
                    break


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def overlaps(
    rows: Sequence[Box], columns: Sequence[Box]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each pair, the shared area over the row's box, and over the union of the two."""
    a = np.array(rows, float).reshape(-1, 1, 4)
    b = np.array(columns, float).reshape(1, -1, 4)
    both = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(2)
    area_a, area_b = ((box[..., 2:] - box[..., :2]).prod(2) for box in (a, b))
    return both / area_a.clip(1), both / (area_a + area_b - both).clip(1)

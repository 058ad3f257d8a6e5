"""Scoring an engine on labelled pages or crops, through the code that serves it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels
from ocr_bridge.metrics import PageScorer, TextScorer
from ocr_bridge.page import Page, Word, turned
from ocr_bridge.pipeline.batch import Batch

# Called after each page or crop, with the reason if it could not be read.
Progress = Callable[[Path, BadFile | None], None]


@dataclass
class Scores:
    """An image that could not be read is among the `unreadable`, and all its words are wrong."""

    kind: str
    count: int
    unreadable: int = 0
    seconds: float = 0
    percent: dict[str, float] = field(default_factory=dict)


def evaluate(
    labels: Labels,
    batch: Batch,
    *,
    ignore_case: bool = False,
    progress: Progress = lambda *_: None,
) -> list[Scores]:
    """Scores for the pages and for the crops, whichever the labels have."""
    results = []
    if labels.pages:
        results.append(_score_pages(labels.pages, batch, PageScorer(ignore_case), progress))
    if labels.crops:
        results.append(_score_crops(labels.crops, batch, TextScorer(ignore_case), progress))
    return results


def _score_pages(
    pages: Sequence[LabelledPage], batch: Batch, tally: PageScorer, progress: Progress
) -> Scores:
    start, outcomes = time.perf_counter(), dict[int, Page | BadFile]()
    for result in batch.read(page.image for page in pages):
        if result.index not in outcomes:  # Labels describe a file's first page.
            outcome = outcomes[result.index] = result.outcome
            progress(pages[result.index].image, outcome if isinstance(outcome, BadFile) else None)
    # The time is that of reading alone, so the pages are scored afterwards.
    scores = Scores("pages", len(pages), seconds=time.perf_counter() - start)
    for index, outcome in outcomes.items():
        labelled, found = pages[index], tuple[Word, ...]()
        if isinstance(outcome, Page):
            page = _as_it_lay(outcome)
            labelled, found = labelled.fitted(page.width, page.height), page.words
        tally.add(labelled.words, found, labelled.ignored, labelled.complete)
        scores.unreadable += isinstance(outcome, BadFile)
    return replace(scores, percent=tally.scores())


def _score_crops(
    crops: Sequence[LabelledCrop], batch: Batch, tally: TextScorer, progress: Progress
) -> Scores:
    scores, start = Scores("crops", len(crops)), time.perf_counter()
    for crop, outcome in zip(crops, batch.recognize([crop.image for crop in crops]), strict=True):
        tally.add(crop.text, "" if isinstance(outcome, BadFile) else outcome.text)
        scores.unreadable += isinstance(outcome, BadFile)
        progress(crop.image, outcome if isinstance(outcome, BadFile) else None)
    return replace(scores, seconds=time.perf_counter() - start, percent=tally.scores())


def _as_it_lay(page: Page) -> Page:
    """The page before it was turned, which is what the labels describe."""
    words = tuple(
        replace(word, quad=turned(word.quad, -page.rotation, page.width, page.height))
        for word in page.words
    )
    width, height = (page.height, page.width) if page.rotation % 180 else (page.width, page.height)
    return Page(width, height, words)

"""Scoring two models on the same labels, through the readers that serve them."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from rapidfuzz.distance import Levenshtein

from dropturk.base.errors import Refused
from dropturk.base.files import local_copy
from dropturk.datasets.models import Crop, Document, Label, Page
from dropturk.predictions.models import Prediction
from dropturk.predictions.reading import read_some
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import folder_of, reader_for
from dropturk.training import gate
from dropturk.training.labels import for_scoring
from dropturk.training.models import Comparison, Misreading
from ocr_bridge import formats
from ocr_bridge.evaluate import evaluate
from ocr_bridge.formats import LabelledPage
from ocr_bridge.metrics import TextScorer
from ocr_bridge.page import Word
from ocr_bridge.pipeline.batch import Batch

GENERAL_SET = Path(__file__).with_name("general_set")
LANGUAGE_SET = Path(__file__).with_name("language_set")
MOST_CROPS = 20_000
MOST_PAGES = 40


def compare(comparison: Comparison) -> None:
    held_out = for_scoring(comparison.owner, comparison.datasets.all())
    newest = held_out.select_related("crop__image", "crop__document").order_by("-pk")
    if outside := [m for m in (comparison.challenger, comparison.incumbent) if m.is_outside]:
        ids = held_out.order_by("-pk").values("pk")[:MOST_CROPS]
        if not all(
            read_some(comparison.owner, m, Crop.objects.filter(pk__in=ids)) for m in outside
        ):
            comparison.restart()
            return
        newest = _predicted_by(outside, newest)
    labels = list(newest[:MOST_CROPS])
    with ExitStack() as files:
        pages = [] if outside else [_labelled(p, held_out, files) for p in _pages_of(held_out)]
        new_texts, new = _score(comparison.challenger, labels, pages, comparison.ignores_case)
        old_texts, old = _score(comparison.incumbent, labels, pages, comparison.ignores_case)
    rows = list(zip(labels, new_texts, old_texts, strict=True))
    pairs = [
        gate.Pair(_group(label.crop), _count(label), _right(label, first) - _right(label, second))
        for label, first, second in rows
    ]
    figures = msgspec.to_builtins(gate.Result(new, old, gate.noise(pairs)))
    with transaction.atomic():
        remaining = set(held_out.values_list("pk", flat=True))  # Some may have been withdrawn.
        comparison.misreadings.all().delete()
        Misreading.objects.bulk_create(
            Misreading(
                comparison=comparison, crop=label.crop, label=label.text, challenger=a, incumbent=b
            )
            for label, a, b in rows
            if label.pk in remaining and not label.text == a == b
        )
        Comparison.objects.filter(pk=comparison.pk).update(figures=figures)


def _predicted_by(models: Sequence[OcrModel], labels: QuerySet[Label]) -> QuerySet[Label]:
    """Imported predictions may cover only some words. Both models are then scored on those."""
    for model in models:
        covered = labels.filter(crop__predictions__model=model, crop__rotation=0)
        if labels.exists() and not covered.exists():
            raise Refused(f"{model} has no predictions for the held-out words of these data sets.")
        labels = covered
    return labels


def _score(
    model: OcrModel, labels: Sequence[Label], pages: list[LabelledPage], ignores_case: bool
) -> tuple[list[str], gate.Scores]:
    started = time.perf_counter()
    texts = _read(model, labels)
    seconds, tally = time.perf_counter() - started, TextScorer()
    if ignores_case:
        texts = [_in_case_of(label.text, text) for label, text in zip(labels, texts, strict=True)]
    for label, text in zip(labels, texts, strict=True):
        tally.add(label.text, text)
    on_crops = gate.Scores(
        words=sum(map(_count, labels)),
        right=sum(map(_right, labels, texts)),
        **{name: tally.scores()[name] / 100 for name in ("precision", "recall", "cer")},
    )
    if model.is_outside:
        return texts, on_crops
    with Batch(model.engine, folder_of(model), threads=1) as batch:
        [general] = evaluate(formats.load(GENERAL_SET), batch)
        [languages] = evaluate(formats.load(LANGUAGE_SET), batch)
        on_pages = evaluate(formats.Labels(pages), batch, ignore_case=ignores_case)
    return texts, replace(
        on_crops,
        crops_per_second=len(labels) / seconds,
        page_f1=on_pages[0].percent["f1"] / 100 if pages else None,
        general_f1=general.percent["f1"] / 100,
        languages_f1=languages.percent["f1"] / 100,
        seconds_per_page=general.seconds / general.count,
    )


def _read(model: OcrModel, labels: Sequence[Label]) -> list[str]:
    if model.is_outside:
        stored = Prediction.objects.filter(model=model, crop__in=[label.pk for label in labels])
        texts = dict(stored.values_list("crop", "text"))
        return [texts.get(label.pk, "") for label in labels]
    readings = reader_for(model).recognize([bytes(label.crop.image.data) for label in labels])
    return [" ".join(reading.text.split()) for reading in readings]


def _in_case_of(label: str, text: str) -> str:
    """The reading, with each word that differs from the label's by case alone spelt as it is."""
    spellings = {word.casefold(): word for word in label.split(" ")}
    otherwise = str.upper if label.isupper() else str.lower if label.islower() else str
    return " ".join(spellings.get(word.casefold(), otherwise(word)) for word in text.split(" "))


def _count(label: Label) -> int:
    """A line counts for each of its words, and a blank crop for one."""
    return len(label.text.split(" "))


def _right(label: Label, text: str) -> int:
    return max(0, _count(label) - Levenshtein.distance(label.text.split(" "), text.split(" ")))


def _group(crop: Crop) -> object:
    if crop.document.kind == Document.Kind.GROUPED_CROPS:
        return PurePosixPath(crop.name).parent.name
    return ("page", crop.page_id) if crop.page_id else crop.pk


def _pages_of(labels: QuerySet[Label]) -> QuerySet[Page]:
    worded = labels.exclude(text="").values("crop__page")
    return Page.objects.filter(pk__in=worded).order_by("-pk")[:MOST_PAGES]


def _labelled(page: Page, labels: QuerySet[Label], files: ExitStack) -> LabelledPage:
    """Boxes without a trusted label are ignored, and those labelled blank are background."""
    texts = dict(labels.filter(crop__page=page).values_list("pk", "text"))
    crops = Crop.objects.current().filter(page=page).order_by("position")
    boxes = [
        Word(texts.get(pk, ""), quad)
        for pk, quad in crops.values_list("pk", "quad")
        if quad and texts.get(pk) != ""
    ]
    image = files.enter_context(local_copy(page.image))
    return LabelledPage.of(image, boxes, complete=page.is_complete)


def confusions(rows: Iterable[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """How often each character was read as each other one. "" is a missed or an added one."""
    counts: Counter[tuple[str, str]] = Counter()
    for label, text in rows:
        for edit in Levenshtein.editops(label, text):
            meant = "" if edit.tag == "insert" else label[edit.src_pos]
            read = "" if edit.tag == "delete" else text[edit.dest_pos]
            counts[meant, read] += 1
    return counts

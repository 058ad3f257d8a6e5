"""Carrying a plan out, or showing what it would do."""

from django.db import transaction

from dropturk.base.rows import update_rows
from dropturk.datasets.crops import crops_of, data_url, store_crops
from dropturk.datasets.layouts import save_regions
from dropturk.datasets.models import Origin, Page
from dropturk.jobs.models import Decision
from dropturk.jobs.outcomes import lock_outcomes, record_decisions
from dropturk.label_import.planning import Entry, Plan
from dropturk.label_import.terms import Sample, Use
from dropturk.predictions.models import UNSTATED_CONFIDENCE, Prediction
from dropturk.predictions.reading import save_predictions
from dropturk.registry.models import OcrModel
from ocr_bridge import pipeline


def apply(dataset_id: int, plan: Plan, use: Use) -> None:
    uncut = [entry for entry in plan.entries if entry.crop is None]
    images = _cut(plan, uncut)  # Slow, so it holds no database lock.
    with transaction.atomic():
        lock_outcomes(dataset_id)
        if plan.page:
            added = crops_of(plan.page, [entry.box for entry in uncut if entry.box], read_by=None)
            for entry, crop in zip(uncut, added, strict=True):
                entry.crop, crop.position, crop.is_line = crop, entry.position, entry.is_line
            store_crops(added, images)
            update_rows(plan.reordered, ["line", "position"])
            if plan.regions:
                save_regions(plan.page, plan.regions)
            if plan.completes:
                Page.objects.filter(pk=plan.page.pk).update(is_complete=True)
        retired = [crop.pk for crop in plan.retired]
        told = [
            (entry.crop, entry)
            for entry in plan.entries
            if entry.crop and (entry.text or entry.flag) and use in (Use.LABELS, Use.GOLD)
        ]
        gold = Decision.Gold.YES if use == Use.GOLD else Decision.Gold.NO
        decisions = [
            Decision(
                crop=crop,
                text=entry.text,
                flag=entry.flag,
                origin=Origin.IMPORTED,
                gold=gold if entry.text else Decision.Gold.NO,
            )
            for crop, entry in told
        ]
        record_decisions(dataset_id, decisions, retired)


def store_predictions(plan: Plan, model: OcrModel, has_confidences: bool) -> None:
    """Call it after `apply`, which cuts any new crops."""
    save_predictions(
        Prediction(
            crop=entry.crop,
            model=model,
            text=entry.text,
            confidence=entry.confidence if has_confidences else UNSTATED_CONFIDENCE,
        )
        for entry in plan.entries
        # A box that was only added, for a test word or without text, says nothing of the model.
        if entry.crop and (entry.text or not entry.box)
    )


def samples(plan: Plan, most: int) -> list[Sample]:
    """Crops beside their new text, spread over the plan: a mismatch shows at a glance."""
    texts = [entry for entry in plan.entries if entry.text]
    chosen = texts[:: max(len(texts) // most, 1)][:most]
    cut = iter(_cut(plan, [entry for entry in chosen if entry.crop is None]))
    return [
        Sample(data_url(entry.crop.image.data if entry.crop else next(cut)), entry.text)
        for entry in chosen
    ]


def _cut(plan: Plan, entries: list[Entry]) -> list[bytes]:
    if not (plan.page and entries):
        return []
    with plan.page.image.open("rb") as image:
        return pipeline.cut_crops(image.read(), [entry.box.quad for entry in entries if entry.box])

"""Fresh readings for the words that still wait in jobs."""

import time
from collections import defaultdict

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from dropturk.base.work import Status
from dropturk.datasets.models import Crop, Dataset
from dropturk.jobs.models import Decision, Lease, Task
from dropturk.predictions.reading import SLICE_SECONDS
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model, reader_for
from dropturk.training.models import Rereading
from ocr_bridge.scripts import script_of

CROPS_AT_A_TIME = 500


def reread(rereading: Rereading) -> None:
    """One slice of the work, in the order in which tasks are handed out.

    It queues itself again while there is more, and gives way to a later one, which starts over.
    """
    end = time.monotonic() + SLICE_SECONDS
    while not Rereading.objects.filter(pk__gt=rereading.pk).exists():
        newest = Task.objects.aggregate(id=Max("pk", default=0))["id"]
        # An audit keeps its reading, since it checks on the model that labelled words like it.
        waiting = Task.objects.filter(state=Task.State.OPEN, is_audit=False)
        rows = waiting.filter(pk__gt=rereading.last_task).order_by("pk")
        batch = list(rows.values_list("pk", "job__dataset", "crop")[:CROPS_AT_A_TIME])
        crops_of = defaultdict(list)
        for _, dataset_id, crop_id in batch:
            crops_of[dataset_id].append(crop_id)
        for dataset in Dataset.objects.filter(pk__in=crops_of):
            crops = Crop.objects.current().not_blind().filter(pk__in=crops_of[dataset.pk])
            _read_again(crops, dataset.model or live_model())
        rereading.last_task = batch[-1][0] if batch else newest
        rereading.save(update_fields=["last_task"])
        if not batch:
            return
        if time.monotonic() > end:
            rereading.restart()
            return


def catch_up() -> None:
    """Take in the words that have joined a job since, which an earlier model may have read."""
    latest = Rereading.objects.order_by("pk").last()
    if not latest or latest.status != Status.DONE:
        return
    if Task.objects.filter(pk__gt=latest.last_task).exists():
        latest.restart()


def _read_again(crops: QuerySet[Crop], model: OcrModel) -> None:
    # Suggestions that the first release imported name no model.
    theirs = Q(read_by__in=OcrModel.objects.outside()) | (Q(read_by=None) & ~Q(reading=""))
    stale = crops.filter(_is_unseen(), document__is_withdrawn=False).exclude(
        Q(read_by=model) | theirs
    )
    if not (images := dict(stale.values_list("pk", "image__data"))):
        return
    readings = reader_for(model).recognize([bytes(image) for image in images.values()])
    with transaction.atomic():
        for pk, reading in zip(images, readings, strict=True):
            # Reading takes a while, in which somebody may have been given the word.
            unchanged = Crop.objects.filter(_is_unseen(), pk=pk)
            unchanged.update(reading=reading.text, confidence=reading.confidence, read_by=model)
            unchanged.filter(is_script_named=False).update(script=script_of(reading.text))


def _is_unseen() -> Q:
    """Words that nobody has been shown or has ruled on. All others keep the reading they have.

    A word that is open again may have had a label, and the new model may have learnt it. Its vote
    would then count the same person twice. And an answer that was typed over a suggestion has to be
    weighed against the reading that was shown.
    """
    shown = Lease.objects.filter(task__crop=OuterRef("pk"))
    decided = Decision.objects.filter(crop=OuterRef("pk"))
    return Q(~Exists(shown), ~Exists(decided), label=None)

"""Fresh readings for the words that still wait in jobs."""

from django.db import transaction
from django.db.models import Q, QuerySet

from dropturk.datasets.models import Crop, Dataset
from dropturk.jobs.models import Task
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model, reader_for
from dropturk.training.models import Rereading
from ocr_bridge.scripts import script_of

CROPS_AT_A_TIME = 500


def reread(_: Rereading) -> None:
    """Blind samples keep their reading: nobody sees it, and the drift chart measures it."""
    for dataset in Dataset.objects.all():
        waiting = Task.objects.filter(job__dataset=dataset, state=Task.State.OPEN).values("crop")
        crops = Crop.objects.current().not_blind().filter(pk__in=waiting)
        after: int | None = 0
        while after is not None:
            dataset.refresh_from_db()
            after = _reread_some(crops.filter(pk__gt=after), dataset.model or live_model())


def _reread_some(crops: QuerySet[Crop], model: OcrModel) -> int | None:
    """Returns the id to carry on after, unless there was nothing left."""
    # Suggestions that the first release imported name no model.
    theirs = Q(read_by__in=OcrModel.objects.outside()) | (Q(read_by=None) & ~Q(reading=""))
    stale = crops.exclude(Q(read_by=model) | theirs).order_by("pk")
    images = dict(stale.values_list("pk", "image__data")[:CROPS_AT_A_TIME])
    if not images:
        return None
    readings = reader_for(model).recognize([bytes(image) for image in images.values()])
    with transaction.atomic():
        for (pk, image), reading in zip(images.items(), readings, strict=True):
            # A crop that was turned meanwhile has other pixels than those just read.
            unchanged = Crop.objects.filter(pk=pk, image__data=bytes(image))
            unchanged.update(reading=reading.text, confidence=reading.confidence, read_by=model)
            if script := script_of(reading.text):
                unchanged.filter(script="").update(script=script)
    return max(images)

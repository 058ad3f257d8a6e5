"""Writing a crop's label, rotation and script."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, F, OuterRef, QuerySet

from dropturk.base.rows import insert_from, insert_rows
from dropturk.base.statements import pipelined
from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, CropImage, Document, Label
from dropturk.jobs.models import OriginalCrop, PossibleDispute
from dropturk.jobs.outcomes.crop_state import CropState, LabelValue
from ocr_bridge import pipeline
from ocr_bridge.scripts import script_of

READING_FIELDS = ["reading", "confidence", "read_by_id"]


class CropChanges:
    """Collects the labels of a batch of crops, so that they are written in one statement."""

    def __init__(self, now: datetime) -> None:
        self.now = now
        self._labels: list[Label] = []
        self._unlabelled: list[int] = []
        self._relabelled_documents: set[int] = set()
        self._disputes: list[PossibleDispute] = []

    def bring_into_line(self, crop: Crop, state: CropState) -> None:
        if crop.rotation != state.rotation:
            rotate(crop, state.rotation)
        if named_script(crop) != state.script:
            crop.script = state.script or script_of(crop.reading)
            crop.is_script_named = bool(state.script)
            crop.save(update_fields=["script", "is_script_named"])
        if state.is_disputed:
            self._disputes.append(PossibleDispute(crop_id=crop.pk, document_id=crop.document_id))
        stored = LabelValue.stored_for(crop)
        if state.label is None:
            self._unlabelled += [crop.pk] if stored else []
        elif state.label != stored:
            is_reworded = stored is None or stored[:3] != state.label[:3]
            at = self.now if is_reworded else crop.label.labelled_at
            self._relabelled_documents.add(crop.document_id)
            self._labels.append(Label(crop_id=crop.pk, labelled_at=at, **state.label._asdict()))

    def save(self) -> None:
        if self._labels or self._disputes:
            with pipelined():
                insert_rows(self._labels, if_taken="replace")
                insert_rows(self._disputes, if_taken="skip")
                summaries.forget(self._relabelled_documents)
        if self._unlabelled:
            Label.objects.filter(crop__in=self._unlabelled).delete()
            note_lost_labels(self._unlabelled, self.now)


def named_script(crop: Crop) -> str:
    return crop.script if crop.is_script_named else ""


def note_possible_disputes(crops: QuerySet[Crop]) -> None:
    new = crops.filter(~Exists(PossibleDispute.objects.filter(crop=OuterRef("pk"))))
    insert_from(new, PossibleDispute, crop=F("pk"), document=F("document"))


def note_lost_labels(crop_ids: Collection[int], now: datetime) -> None:
    documents = set(Crop.objects.filter(pk__in=crop_ids).values_list("document", flat=True))
    Document.objects.filter(pk__in=documents).update(label_lost_at=now)
    summaries.forget(documents)


def rotate(crop: Crop, rotation: int) -> None:
    """Set how far a crop is rotated from how it was cut. The model's reading fits only 0."""
    if crop.rotation:
        original = OriginalCrop.objects.get(crop=crop)
    else:
        reading = {name: getattr(crop, name) for name in READING_FIELDS}
        pixels = CropImage.objects.get(crop=crop).data
        original = OriginalCrop.objects.create(crop=crop, image=pixels, **reading)
    image = bytes(original.image)
    if rotation:
        image = pipeline.turn_crop(image, rotation)
        crop.reading, crop.confidence, crop.read_by_id = "", 0, None
    else:
        for name in READING_FIELDS:
            setattr(crop, name, getattr(original, name))
        original.delete()
    if crop.quad:
        # After a quarter turn clockwise, the old bottom left corner is the top left.
        start = (crop.rotation - rotation) // 90 % 4
        crop.quad = crop.quad[start:] + crop.quad[:start]
    crop.rotation = rotation
    crop.save(update_fields=["rotation", "quad", *READING_FIELDS])
    CropImage.objects.filter(crop=crop).update(data=image)

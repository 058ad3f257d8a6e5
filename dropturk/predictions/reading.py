"""Getting any model's predictions for crops, and keeping them."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Document
from dropturk.predictions import audited
from dropturk.predictions.calling import Caller, Failure
from dropturk.predictions.links import sample_image
from dropturk.predictions.models import Endpoint, Prediction
from dropturk.predictions.protocols import Image, Reply
from dropturk.registry.models import OcrModel, OutsideEngine
from dropturk.registry.serving import reader_for

# Work that takes longer goes to the back of the queue, so that scans and imports get their turn.
SLICE_SECONDS = 20
CROPS_AT_A_TIME = 200
RETRY_SECONDS, LONGEST_WAIT = (1, 5), 30


def without_prediction(crops: QuerySet[Crop], model: OcrModel) -> QuerySet[Crop]:
    return crops.filter(~Exists(Prediction.objects.filter(crop=OuterRef("pk"), model=model)))


def read_some(actor: User, model: OcrModel, crops: QuerySet[Crop]) -> bool:
    """Have the model read, for one slice of time, the crops it has not. Says if that was all."""
    if model.engine == OutsideEngine.IMPORTED:
        return True
    visible = crops.filter(rotation=0, document__in=Document.objects.visible_to(actor))
    unread = without_prediction(visible, model)
    if not model.is_outside:
        return _read_in_batches(unread, CROPS_AT_A_TIME, partial(_read_here, model))
    with Caller(endpoint := Endpoint.objects.get(model=model)) as caller:
        return _read_in_batches(unread, endpoint.concurrency, Sender(actor, caller).read)


def _read_in_batches(unread: QuerySet[Crop], size: int, read: Callable[[list[Crop]], None]) -> bool:
    end, after = time.monotonic() + SLICE_SECONDS, 0
    rows = unread.select_related("image").order_by("pk")
    while batch := list(rows.filter(pk__gt=after)[:size]):
        if after and time.monotonic() > end:
            return False
        read(batch)
        after = batch[-1].pk
    return True


def _read_here(model: OcrModel, crops: list[Crop]) -> None:
    readings = reader_for(model).recognize([bytes(crop.image.data) for crop in crops])
    save_predictions(
        Prediction(crop=crop, model=model, text=reading.text, confidence=reading.confidence)
        for crop, reading in zip(crops, readings, strict=True)
    )


@transaction.atomic
def save_predictions(predictions: Iterable[Prediction]) -> None:
    """Leaves out those whose crop has been turned or erased meanwhile."""
    wanted = {prediction.crop_id: prediction for prediction in predictions}
    unchanged = Crop.objects.filter(pk__in=wanted, rotation=0).values_list("pk", flat=True)
    Prediction.objects.bulk_create(
        [wanted[pk] for pk in unchanged],
        update_conflicts=True,
        update_fields=["text", "confidence"],
        unique_fields=["crop", "model"],
    )


class Sender:
    """Sends crops to an endpoint, within its privacy class and its budget, and audits that."""

    def __init__(self, actor: User, caller: Caller) -> None:
        self.actor, self.caller, self.model = actor, caller, caller.endpoint.model
        self._audited: set[int] = set()

    def read(self, crops: list[Crop]) -> None:
        failures = self._attempt(crops)
        for delay in RETRY_SECONDS:
            if not failures:
                break
            asked = max(failure.retry_after for failure in failures.values())
            time.sleep(min(max(delay, asked), LONGEST_WAIT))
            failures = self._attempt(list(failures))
        if not failures:
            return
        # If it can read the sample, the fault is in these images, which must not hold up the rest.
        outage = next((failure for failure in failures.values() if failure.is_outage), None)
        if failure := outage or self._try_sample():
            raise Refused(f"{self.model} {failure.description}.")
        self._save(dict.fromkeys(failures, Reply("")))

    def _attempt(self, crops: list[Crop]) -> dict[Crop, Failure]:
        # A document may have been withdrawn, or its sender have lost it, during a wait to retry.
        documents = Document.objects.visible_to(self.actor).filter(
            pk__in={crop.document_id for crop in crops}
        )
        allowed = set(documents.values_list("pk", flat=True))
        if not (crops := [crop for crop in crops if crop.document_id in allowed]):
            return {}
        paid_for = crops[: self._reserve(crops)]
        replies = self.caller.ask([Image(crop.pk, bytes(crop.image.data)) for crop in paid_for])
        outcomes = dict(zip(paid_for, replies, strict=True))
        self._save({crop: each for crop, each in outcomes.items() if isinstance(each, Reply)})
        if len(paid_for) < len(crops):
            raise self._budget_is_spent()
        return {crop: each for crop, each in outcomes.items() if isinstance(each, Failure)}

    def _try_sample(self) -> Failure | None:
        self._reserve([])
        [outcome] = self.caller.ask([Image(None, sample_image())])
        return outcome if isinstance(outcome, Failure) else None

    @transaction.atomic
    def _reserve(self, crops: Sequence[Crop]) -> int:
        """Check, count and log requests before they are made. Returns how many may be."""
        row = Endpoint.objects.filter(pk=self.model.pk)
        endpoint = row.select_for_update(no_key=True).get()
        if (count := min(len(crops) or 1, endpoint.budget - endpoint.requests)) <= 0:
            raise self._budget_is_spent()
        row.update(requests=F("requests") + count)
        sent = {crop.document_id for crop in crops[:count]}
        for document in Document.objects.filter(pk__in=sent).select_related("dataset"):
            if reason := endpoint.barrier(document.dataset.privacy):
                raise Refused(reason)
            if document.pk not in self._audited:
                record(self.actor, audited.SENT_TO_ENDPOINT, document, model=self.model.pk)
        self._audited |= sent
        return count

    def _save(self, replies: dict[Crop, Reply]) -> None:
        save_predictions(
            Prediction(crop=crop, model=self.model, **reply._asdict())
            for crop, reply in replies.items()
        )

    def _budget_is_spent(self) -> Refused:
        return Refused(f"{self.model} has used its budget of requests. An admin can raise it.")

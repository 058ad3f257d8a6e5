"""Having a data set's chosen models read its words, and measuring the second one."""

from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from dropturk.base.errors import Refused
from dropturk.base.rows import update_rows
from dropturk.datasets.models import Crop, CropQuerySet, Dataset, Flag, Origin
from dropturk.predictions.models import Prediction, Prereading
from dropturk.predictions.reading import CROPS_AT_A_TIME, read_some, save_predictions
from dropturk.quality.tallies import confidence_band
from dropturk.registry.models import OcrModel
from ocr_bridge.scripts import script_of

# The held-out words that the second model also reads, to be measured on.
MOST_MEASURED = 1000


def preread(plan: Prereading) -> None:
    """One slice of the work. It queues itself again while there is more."""
    if not Dataset.objects.given_to(plan.owner).contains(plan.dataset):
        raise Refused(f"{plan.owner} chose these models, and has lost the data set. Choose again.")
    Prereading.objects.filter(pk=plan.pk).update(read_until=timezone.now())
    waiting = _waiting(plan)
    wanted = [
        (plan.first, waiting),
        (plan.second, _held_out(plan)),
        (plan.second, _never_learnt(waiting, plan.second)),
    ]
    # Choosing again takes the claim away. This worker then finds no more words to send.
    is_mine = Exists(Prereading.objects.filter(pk=plan.pk, claim=plan.claim))
    try:
        is_done = all(
            read_some(plan.owner, model, crops.filter(is_mine)) for model, crops in wanted if model
        )
    finally:
        # What an endpoint read before it failed is paid for, and is used.
        arrange_readings(plan)
        measure_second(plan)
    if not is_done:
        plan.restart()


def arrange_readings(plan: Prereading) -> None:
    """Give each waiting word the first model's reading, or else our own."""
    # A worker may hold a plan that has been changed since. Its updates then match nothing.
    is_current = Exists(Prereading.objects.filter(pk=plan.pk, first=plan.first))
    waiting = _waiting(plan).filter(is_current)
    _put_ours_back(waiting, plan.first)
    if plan.first:
        _put_first(waiting, plan.first)


def _crops(plan: Prereading) -> CropQuerySet:
    return Crop.objects.current().filter(document__dataset=plan.dataset_id, rotation=0)


def _waiting(plan: Prereading) -> QuerySet[Crop]:
    """Test and drift samples are left out, since no model is heard about them."""
    return _crops(plan).not_blind().filter(label=None)


def _never_learnt(crops: QuerySet[Crop], model: OcrModel | None) -> QuerySet[Crop]:
    """A word with answers may have had a label. A model that learnt it would only repeat them."""
    is_trained_here = model and model.parent_id
    return crops.exclude(tasks__answers__isnull=False) if is_trained_here else crops


def _held_out(plan: Prereading) -> QuerySet[Crop]:
    first = _crops(plan).test_samples().order_by("pk").values_list("pk", flat=True)
    return Crop.objects.filter(pk__in=list(first[:MOST_MEASURED]))


def _batches(crops: QuerySet[Crop]) -> Iterator[QuerySet[Crop]]:
    """Each keeps the conditions of `crops`, in case one was turned or labelled meanwhile."""
    ids, after = crops.order_by("pk").values_list("pk", flat=True), 0
    while batch := list(ids.filter(pk__gt=after)[:CROPS_AT_A_TIME]):
        yield crops.filter(pk__in=batch)
        after = batch[-1]


def _put_first(crops: QuerySet[Crop], model: OcrModel) -> None:
    """Make the model's prediction each crop's reading. Our own is kept as a prediction."""
    theirs = _predictions_of(model)
    same = theirs.filter(text=OuterRef("reading"), confidence=OuterRef("confidence"))
    for batch in _batches(crops.filter(Exists(theirs)).exclude(Exists(same), read_by=model)):
        ours = batch.filter(read_by__in=OcrModel.objects.own())
        rows = ours.values_list("pk", "read_by", "reading", "confidence")
        with transaction.atomic():
            save_predictions(
                Prediction(crop_id=crop, model_id=reader, text=text, confidence=confidence)
                for crop, reader, text, confidence in rows
            )
            _read_as(batch, theirs)


def _put_ours_back(crops: QuerySet[Crop], first: OcrModel | None) -> None:
    """Where an outside model's reading stands, and the first model has none to put there."""
    displaced = crops.filter(read_by__in=OcrModel.objects.outside())
    ours = Prediction.objects.filter(crop=OuterRef("pk"), model__in=OcrModel.objects.own())
    for batch in _batches(displaced.exclude(Exists(_predictions_of(first)))):
        _read_as(batch, ours.order_by("pk"))


def _predictions_of(model: OcrModel | None) -> QuerySet[Prediction]:
    return Prediction.objects.filter(crop=OuterRef("pk"), model=model).exclude(text="")


def _read_as(crops: QuerySet[Crop], predictions: QuerySet[Prediction]) -> None:
    # Asked first, since the update takes them out of `crops`.
    guessed = list(crops.filter(is_script_named=False).values_list("pk", flat=True))
    crops.update(
        reading=Coalesce(
            Subquery(predictions.values("text")[:1]), Value(""), output_field=TextField()
        ),
        confidence=Coalesce(Subquery(predictions.values("confidence")[:1]), 0.0),
        read_by=Subquery(predictions.values("model")[:1]),
    )
    rows = Crop.objects.filter(pk__in=guessed).values_list("pk", "reading", "script")
    moved = [Crop(pk=pk, script=new) for pk, text, old in rows if (new := script_of(text)) != old]
    update_rows(moved, ["script"])


def measure_second(plan: Prereading) -> None:
    """On held-out labels, which no model was shown for and none has voted on."""
    if not plan.second_id:
        return
    judged = Prediction.objects.filter(
        model=plan.second_id,
        crop__in=_held_out(plan),
        crop__label__flag__in=["", Flag.BLANK],
        crop__label__origin__in=[Origin.BLIND, Origin.REVIEWED, Origin.IMPORTED],
    ).exclude(text="")
    record: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for confidence, text, label in judged.values_list("confidence", "text", "crop__label__text"):
        tally = record[str(confidence_band(confidence))]
        tally[0] += text == label
        tally[1] += 1
    Prereading.objects.filter(pk=plan.pk, second=plan.second_id).update(second_record=record)


def keep_up() -> None:
    """Read the documents that are new, and take in the labels that are."""
    for plan in Prereading.objects.exclude(first=None, second=None):
        measure_second(plan)
        newly_cut = plan.dataset.documents.filter(finished_at__gt=plan.read_until)
        if plan.is_finished and newly_cut.exists():
            plan.restart()

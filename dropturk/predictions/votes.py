from collections.abc import Collection

from dropturk.datasets.models import Crop, Dataset
from dropturk.predictions.models import Prediction
from dropturk.quality.tallies import Tally, confidence_band, model_accuracy
from dropturk.quality.votes import Reading, Vote


def second_votes(dataset: Dataset, crops: Collection[Crop]) -> dict[int, Vote]:
    """The votes of the data set's second model, by crop, each with its measured accuracy."""
    plan = getattr(dataset, "prereading", None)
    if not (plan and plan.second_id):
        return {}
    # A model does not vote twice on a crop that it also read first.
    open_to_it = [
        crop.pk
        for crop in crops
        if not (crop.is_blind or crop.rotation or crop.read_by_id == plan.second_id)
    ]
    rows = Prediction.objects.filter(crop__in=open_to_it, model=plan.second_id).exclude(text="")
    votes = {}
    for crop_id, text, confidence in rows.values_list("crop", "text", "confidence"):
        record = Tally(*plan.second_record.get(str(confidence_band(confidence)), ()))
        votes[crop_id] = Vote(Reading(text), model_accuracy(confidence, record))
    return votes

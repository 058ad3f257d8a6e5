"""Adding and taking back the decisions of reviewers and imported files."""

from collections.abc import Collection, Sequence

from django.db.models import OuterRef, QuerySet, Subquery

from dropturk.datasets.models import Crop, Label
from dropturk.jobs.models import Decision, Gold
from dropturk.jobs.outcomes.crop_changes import named_script, note_lost_labels
from dropturk.jobs.outcomes.gold import stock_gold
from dropturk.jobs.outcomes.ledger import Ledger, open_ledger
from dropturk.jobs.outcomes.pages import add_decisions
from dropturk.jobs.outcomes.settlement import AT_A_TIME, recount, settle_crops


def record_decisions(
    dataset_id: int, decisions: Sequence[Decision], retired: Collection[int] = ()
) -> None:
    """Label crops from outside any job, and retire those that newer boxes replace.

    The crops keep their rotation, and the script that anyone has named for them.
    """
    with open_ledger(dataset_id) as ledger:
        if retired:
            Crop.objects.filter(pk__in=retired).update(is_retired=True)
            note_lost_labels(retired, ledger.now)
            settle_crops(ledger, retired)
        for start in range(0, len(decisions), AT_A_TIME):
            batch = decisions[start : start + AT_A_TIME]
            crops = Crop.objects.only("rotation", "script", "is_script_named")
            stored = crops.in_bulk([decision.crop_id for decision in batch])
            for decision in batch:
                crop = stored[decision.crop_id]
                decision.rotation = crop.rotation
                decision.script = decision.script or named_script(crop)
            decide(ledger, batch)


def decide(ledger: Ledger, decisions: Sequence[Decision]) -> None:
    crops = [decision.crop_id for decision in decisions]
    add_decisions(decisions)
    settle_crops(ledger, crops)
    if any(decision.gold for decision in decisions):
        _stock_gold_in_all_jobs(ledger, Crop.objects.filter(pk__in=crops))


def take_back(ledger: Ledger, decision: Decision) -> None:
    """The crop returns to the decision before this one, or else to what its votes say."""
    crop = decision.crop_id
    decision.delete()
    settle_crops(ledger, [crop])


def mark_as_gold(ledger: Ledger, labels: QuerySet[Label], is_gold: bool) -> int:
    """`labels` are reviewed or imported ones of the ledger's data set. Says how many they were."""
    crops = list(labels.values_list("pk", flat=True))
    trusted = Decision.objects.filter(origin__in=Decision.TRUSTED_ORIGINS)
    newest = Subquery(trusted.filter(crop=OuterRef("crop")).order_by("-pk").values("pk")[:1])
    mark = Decision.Gold.YES if is_gold else Decision.Gold.NO
    trusted.filter(crop__in=labels.values("pk"), pk=newest).update(gold=mark)
    settle_crops(ledger, crops)
    if is_gold:
        _stock_gold_in_all_jobs(ledger)
    return len(crops)


def trust_gold(ledger: Ledger, gold: Gold) -> None:
    Gold.objects.filter(pk=gold.pk).update(trusted_at=ledger.now)
    recount(ledger, [gold.task_id])


def _stock_gold_in_all_jobs(ledger: Ledger, crops: QuerySet[Crop] | None = None) -> None:
    for job in ledger.dataset.jobs.filter(ended_at=None).select_related("template"):
        stock_gold(job, crops)

"""Adding and taking back decisions on pages' fields."""

from collections.abc import Sequence

from dropturk.jobs.models import FieldDecision, Task
from dropturk.jobs.outcomes.gold import stock_gold
from dropturk.jobs.outcomes.ledger import Ledger, open_ledger
from dropturk.jobs.outcomes.settlement import in_batches, recount


def record_field_decisions(dataset_id: int, decisions: Sequence[FieldDecision]) -> None:
    with open_ledger(dataset_id) as ledger:
        FieldDecision.objects.bulk_create(decisions, batch_size=500)
        _settle(ledger, decisions)


def take_back_field_decision(dataset_id: int, decision: FieldDecision) -> None:
    """The page returns to the decision before this one, or else to what its votes say."""
    with open_ledger(dataset_id) as ledger:
        FieldDecision.objects.filter(pk=decision.pk).delete()
        _settle(ledger, [decision])


def _settle(ledger: Ledger, decisions: Sequence[FieldDecision]) -> None:
    jobs = ledger.dataset.jobs.filter(template__name__in={d.template.name for d in decisions})
    for pages in in_batches(decision.page_id for decision in decisions):
        tasks = Task.objects.filter(job__in=jobs, page__in=pages)
        recount(ledger, list(tasks.values_list("pk", flat=True)))
    for job in jobs.filter(ended_at=None).select_related("template"):
        stock_gold(job)

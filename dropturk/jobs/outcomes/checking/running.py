"""Walking through a data set to check it, and mending what the check finds."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from dropturk.datasets.models import Crop, Dataset
from dropturk.jobs import queries
from dropturk.jobs.models import Answer, Task
from dropturk.jobs.outcomes.amounts import amounts_of_entry
from dropturk.jobs.outcomes.checking.finding import Difference
from dropturk.jobs.outcomes.checking.tasks import crop_differences, page_differences
from dropturk.jobs.outcomes.checking.totals import Recount
from dropturk.jobs.outcomes.ledger import Ledger, open_ledger
from dropturk.jobs.outcomes.settlement import Settlement, in_batches, recount, settle_crops


def differences(dataset: Dataset) -> list[Difference]:
    """It writes nothing and takes no lock, so call it on a snapshot if the site is running."""
    found, recounts = _walk(dataset)
    return [*found, *(each for recounted in recounts for each in recounted.differences())]


def repair(dataset: Dataset) -> None:
    """Settle again whatever differs, then replace the totals. Its jobs wait meanwhile."""
    with open_ledger(dataset.pk) as ledger:
        ids = defaultdict(set)
        for difference in _walk(dataset)[0]:
            ids[difference.kind].add(difference.pk)
        for answers in in_batches(ids["answer"]):
            Answer.objects.filter(pk__in=answers).update(pay=0)
        recount(ledger, ids["task"])
        settle_crops(ledger, ids["crop"])
    # Settling has added to totals that may have been wrong to begin with.
    with open_ledger(dataset.pk):
        for recounted in _walk(dataset)[1]:
            recounted.overwrite()


def _walk(dataset: Dataset) -> tuple[list[Difference], list[Recount]]:
    ledger = Ledger(dataset, timezone.now())
    recounts = {job.pk: Recount(job) for job in dataset.jobs.order_by("pk")}
    found: list[Difference] = []
    for batch in _batches(ledger):
        tasks_of = defaultdict(list)
        for task in batch.tasks.values():
            recounts[task.job_id].add(batch.amounts(task))
            tasks_of[task.crop_id].append(task)
        for task in tasks_of[None]:
            found += page_differences(batch, task)
        for crop in batch.crops.values():
            found += crop_differences(batch, crop, tasks_of[crop.pk])
    for recounted in recounts.values():
        for entry in recounted.job.pay_entries.all():
            recounted.add(amounts_of_entry(entry))
    return found, list(recounts.values())


def _batches(ledger: Ledger) -> Iterator[Settlement]:
    """Every crop and task of the data set, loaded as for settling but never settled."""
    crops = Crop.objects.filter(document__dataset=ledger.dataset).order_by("pk")
    for ids in in_batches(list(crops.values_list("pk", flat=True))):
        yield Settlement.of_crops(ledger, ids)
    pages = Task.objects.filter(job__dataset=ledger.dataset, page__isnull=False)
    for ids in in_batches(list(pages.values_list("pk", flat=True))):
        yield Settlement(ledger, queries.tasks_by_id(ids))

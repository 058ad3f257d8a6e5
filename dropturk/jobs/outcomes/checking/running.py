"""Walking through a data set to check it, and mending what the check finds."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from django.utils import timezone

from dropturk.datasets.models import Crop, Dataset
from dropturk.jobs import queries
from dropturk.jobs.models import Answer, PossibleDispute, Task
from dropturk.jobs.outcomes.amounts import Amounts, amounts_of_entry
from dropturk.jobs.outcomes.checking.finding import Difference
from dropturk.jobs.outcomes.checking.tasks import crop_differences, page_differences
from dropturk.jobs.outcomes.checking.totals import Recount
from dropturk.jobs.outcomes.crop_changes import note_possible_disputes
from dropturk.jobs.outcomes.ledger import Ledger, open_ledger
from dropturk.jobs.outcomes.settlement import Settlement, in_batches, recount, settle_crops


class Unchanged(Settlement):
    """Loaded as for settling but never settled, so a task's amounts are worked out only once."""

    @cached_property
    def _amounts(self) -> dict[int, Amounts]:
        return {pk: Settlement.amounts(self, task) for pk, task in self.tasks.items()}

    def amounts(self, task: Task) -> Amounts:
        return self._amounts[task.pk]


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
        for crops in in_batches(ids["crop"]):
            note_possible_disputes(Crop.objects.filter(pk__in=crops))
        recount(ledger, ids["task"])
        settle_crops(ledger, ids["crop"])
    # Settling has added to totals that may have been wrong to begin with.
    with open_ledger(dataset.pk):
        for recounted in _walk(dataset)[1]:
            recounted.overwrite()


def _walk(dataset: Dataset) -> tuple[list[Difference], list[Recount]]:
    ledger = Ledger(dataset, timezone.now())
    disputes = PossibleDispute.objects.filter(crop__document__dataset=dataset)
    noted = set(disputes.values_list("pk", flat=True))
    # Summed here first, since adding to a row of totals costs far more.
    summed: dict[int, Amounts] = defaultdict(lambda: defaultdict(int))
    found: list[Difference] = []
    for batch in _batches(ledger):
        tasks_of = defaultdict(list)
        for task in batch.tasks.values():
            tasks_of[task.crop_id].append(task)
            sums = summed[task.job_id]
            for key, amount in batch.amounts(task).items():
                sums[key] += amount
        for task in tasks_of[None]:
            found += page_differences(batch, task)
        for crop in batch.crops.values():
            found += crop_differences(batch, crop, tasks_of[crop.pk], crop.pk in noted)
    recounts = [Recount(job) for job in dataset.jobs.order_by("pk")]
    for recounted in recounts:
        recounted.add(summed[recounted.job.pk])
        for entry in recounted.job.pay_entries.all():
            recounted.add(amounts_of_entry(entry))
    return found, recounts


def _batches(ledger: Ledger) -> Iterator[Settlement]:
    """Every crop and task of the data set."""
    crops = Crop.objects.filter(document__dataset=ledger.dataset).order_by("pk")
    # When a data set is emptied its tasks go first, and leave labels that have no source.
    with_labels = Crop.objects.filter(document__is_withdrawn=False).select_related("label")
    for ids in in_batches(list(crops.values_list("pk", flat=True))):
        tasks = queries.tasks_by_id(queries.task_ids_of_crops(ids, with_gold=True))
        # The other crops have come with their tasks.
        never_asked = set(ids).difference(task.crop_id for task in tasks)
        yield Unchanged(ledger, tasks, with_labels.filter(pk__in=never_asked))
    pages = Task.objects.filter(job__dataset=ledger.dataset, page__isnull=False)
    for ids in in_batches(list(pages.values_list("pk", flat=True))):
        yield Unchanged(ledger, queries.tasks_by_id(ids))

"""Testing workers with tasks whose answer is known: gold, and planted wrong suggestions."""

import random
from collections.abc import Sequence

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Random

from dropturk.base.rows import insert_from, update_rows
from dropturk.datasets.models import Crop, Flag, Label, Origin
from dropturk.jobs.books import Books
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.verify import spoil
from dropturk.jobs.models import Alert, Answer, Gold, Job, Lease, Standing, Task
from dropturk.quality.tallies import worker_accuracy
from dropturk.quality.workers import GOOD_WORKER, gold_rate, is_suspect_gold

MOST_GOLD = 1000
# In a job that shows suggestions, this share of the gold gets a planted one.
PLANTED_SHARE = 0.7
# Spoiling a doubtful reading might make it right, and blame the person who then accepts it.
SURE_ENOUGH_TO_SPOIL = 0.8
SUSPECTED = 6  # failures lately, from which every suggestion may be a planted one

chance = random.Random()


def gold_labels(job: Job) -> QuerySet[Label]:
    """Gold comes from the job's own data set, so it is of the job's own privacy class."""
    flags = {"", *job.template.flags} - {Flag.NON_ENGLISH, Flag.MISORIENTED}
    return Label.objects.filter(
        crop__document__dataset=job.dataset_id,
        crop__is_retired=False,
        is_gold=True,
        origin__in=[Origin.REVIEWED, Origin.IMPORTED],
        flag__in=flags,
    )


def stock_gold(job: Job, crops: QuerySet[Crop] | None = None) -> None:
    """Make gold tasks of the data set's gold labels, or only of those on `crops`."""
    if job.pool_id is None or not KINDS[job.template.kind].is_voted:
        return
    if (room := MOST_GOLD - job.gold.filter(task__crop__label__is_gold=True).count()) <= 0:
        return
    tasks = job.tasks.filter(state=Task.State.GOLD)
    labels = gold_labels(job).filter(~Exists(tasks.filter(crop=OuterRef("pk"))))
    if crops is not None:
        labels = labels.filter(crop__in=crops)
    drawn = labels.order_by(Random())[:room]
    if insert_from(drawn, Task, job=job.pk, crop=F("pk"), state=Task.State.GOLD):
        insert_from(tasks.filter(gold=None).order_by("pk"), Gold, job=job.pk, task=F("pk"))


def tests_among(count: int, standing: Standing) -> int:
    """How many of a worker's next tasks should test them."""
    rate = gold_rate(standing.answers, standing.tally, standing.failed_lately)
    return int(rate * count + chance.random())


def plant(job: Job, leases: Sequence[Lease], tests: int) -> None:
    """Spoil up to `tests` suggestions: on gold, and on ordinary tasks where gold falls short."""
    for lease in sorted(leases, key=lambda lease: lease.task.state != Task.State.GOLD):
        crop, is_gold = lease.task.crop, lease.task.state == Task.State.GOLD
        if not (tests and crop and lease.suggestion):
            continue
        if is_gold:
            right, is_chosen = crop.label.text, chance.random() < PLANTED_SHARE
        else:
            right, is_chosen = lease.suggestion, crop.confidence >= SURE_ENOUGH_TO_SPOIL
        if is_chosen and (wrong := spoil(right, job.template.allowed_characters)) != right:
            lease.suggestion, lease.is_planted = wrong, True
            tests -= 1


def is_right(job: Job, answer: Answer, label: Label) -> bool:
    same_text = answer.text == label.text or not KINDS[job.template.kind].gives_text
    return same_text and answer.flag == label.flag


def count_attempt(books: Books, answer: Answer) -> None:
    """Gold that good workers keep failing is probably wrong, and is asked no more."""
    gold, label = answer.task.gold, getattr(answer.task.crop, "label", None)
    is_good = worker_accuracy(books.standings[answer.worker_id].tally) >= GOOD_WORKER
    if not (label and is_good) or answer.fell_for_plant:
        return
    gold.asked += 1
    gold.failed += not is_right(books.job, answer, label)
    if not gold.is_suspect and is_suspect_gold(gold.failed, gold.asked):
        gold.is_suspect = True
        message = f"{gold.failed} of {gold.asked} good workers disagree with this gold label."
        books.alert(Alert.Kind.SUSPECT_GOLD, message, task_id=gold.task_id)
    update_rows([gold], ["asked", "failed", "is_suspect"])

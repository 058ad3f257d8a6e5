"""A job's gold questions: choosing them, marking the answers, and doubting those that mislead."""

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Random

from dropturk.base.rows import insert_from, update_rows
from dropturk.datasets.models import Crop, Flag, Label
from dropturk.jobs import field_labels
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, Answer, Decision, Gold, Job, Task
from dropturk.jobs.outcomes.crop_changes import note_possible_disputes
from dropturk.jobs.outcomes.crop_state import credit_against
from dropturk.jobs.outcomes.task_batch import TaskBatch
from dropturk.jobs.outcomes.voting import may_vote
from dropturk.quality.tallies import Tally, worker_accuracy
from dropturk.quality.workers import GOOD_WORKER, is_suspect_gold

MOST_GOLD = 1000
# A word is right or wrong. A page of fields is failed with less than this share of it right.
FAILING = 0.8
# What these flags mean depends on who is asked, or on how the crop lies.
NEVER_GOLD = (Flag.NON_ENGLISH, Flag.MISORIENTED)


def gold_labels(job: Job) -> QuerySet[Label]:
    """Gold comes from the job's own data set, so it is of the job's own privacy class."""
    return Label.objects.filter(
        crop__document__dataset=job.dataset_id,
        crop__document__is_withdrawn=False,
        crop__is_retired=False,
        is_gold=True,
        flag__in={"", *job.template.flags}.difference(NEVER_GOLD),
    )


def stock_gold(job: Job, crops: QuerySet[Crop] | None = None) -> None:
    """Make gold tasks of the data set's gold labels, or only of those on `crops`."""
    if job.pool_id is None or not KINDS[job.template.kind].is_voted:
        return
    if KINDS[job.template.kind].gives_values:
        _stock_gold_pages(job)
        return
    if (room := MOST_GOLD - job.gold.filter(task__crop__label__is_gold=True).count()) <= 0:
        return
    tasks = job.tasks.filter(state=Task.State.GOLD)
    labels = gold_labels(job).filter(~Exists(tasks.filter(crop=OuterRef("pk"))))
    if crops is not None:
        labels = labels.filter(crop__in=crops)
    drawn = labels.order_by(Random())[:room]
    about = {"crop": F("pk"), "rotation": F("crop__rotation")}
    if insert_from(drawn, Task, 1, job=job.pk, state=Task.State.GOLD, **about):
        insert_from(tasks.filter(gold=None).order_by("pk"), Gold, job=job.pk, task=F("pk"))
        note_possible_disputes(Crop.objects.filter(pk__in=tasks.values("crop")))


def _stock_gold_pages(job: Job) -> None:
    tasks = job.tasks.filter(state=Task.State.GOLD)
    decisions = field_labels.standing_decisions(job.template).filter(
        ~Exists(tasks.filter(page=OuterRef("page"))),
        is_gold=True,
        page__document__dataset=job.dataset_id,
        page__document__is_withdrawn=False,
    )
    drawn = decisions.order_by(Random())[: max(0, MOST_GOLD - tasks.count())]
    for page in drawn.values_list("page", flat=True):
        task = Task.objects.create(job=job, page_id=page, state=Task.State.GOLD)
        Gold.objects.create(job=job, task=task)


def mark_gold(batch: TaskBatch, task: Task, decision: Decision | None) -> None:
    marks = [credit_against(decision, task, answer) for answer in batch.counted(task)]
    apply_marks(batch, task, marks, decision is not None and decision.gold != Decision.Gold.NO)


def apply_marks(batch: TaskBatch, task: Task, marks: list[float | None], is_in_use: bool) -> None:
    """Credit a gold task's answers. Gold that good workers keep failing counts against nobody."""
    gold, answers = task.gold, batch.counted(task)
    telling = [
        mark
        for answer, mark in zip(answers, marks, strict=True)
        if mark is not None and _says_something_of(gold, answer, batch)
    ]
    asked, failed = len(telling), sum(mark < FAILING for mark in telling)
    is_suspect = is_suspect_gold(failed, asked)
    if is_suspect and not gold.is_suspect and is_in_use:
        message = f"{failed} of {asked} good workers disagree with this gold label."
        batch.ledger.alert(task.job_id, Alert.Kind.SUSPECT_GOLD, message, task_id=task.pk)
    elif gold.is_suspect and not (is_suspect and is_in_use):
        task.alerts.filter(closed_at=None).update(closed_at=batch.ledger.now)
    gold.asked, gold.failed, gold.is_suspect = asked, failed, is_suspect
    update_rows([gold], ["asked", "failed", "is_suspect"])
    for answer, mark in zip(answers, marks, strict=True):
        batch.credit(answer, None if is_suspect else mark)


def _says_something_of(gold: Gold, answer: Answer, batch: TaskBatch) -> bool:
    """Whether it is a good worker's, going by all their answers but this one."""
    record = batch.ledger.record(gold.job_id, answer.worker_id)
    if not may_vote(answer, record) or (gold.trusted_at and answer.answered_at <= gold.trusted_at):
        return False
    is_judged = answer.credit is not None
    others = Tally(record.right - (answer.credit or 0), record.judged - is_judged)
    return worker_accuracy(others) >= GOOD_WORKER

"""A manager's last word on a label, and on which labels are gold."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.text import transcription
from dropturk.datasets.actions import save_labels
from dropturk.datasets.crops import turn_crop
from dropturk.datasets.models import BROWSING_ROLES, Crop, Dataset, Flag, Label, Origin
from dropturk.jobs.actions import require_manager_of
from dropturk.jobs.books import open_books
from dropturk.jobs.flags import Detail, agreed_detail, record_script
from dropturk.jobs.gold import stock_gold
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import SCRIPTS
from dropturk.jobs.models import Alert, Gold, Job, Lease, Progress, Task
from dropturk.jobs.settling import AT_A_TIME, Sitting, settle, settle_crops
from dropturk.quality.votes import Reading


def decide(
    actor: User, task: Task, text: str, flag: str = "", detail: Detail | None = None
) -> None:
    """Settle a dispute for good. In a job of flags alone, neither text nor flag means "fine"."""
    job, crop = task.job, task.crop
    require_manager_of(actor, job)
    if crop is None:
        raise Refused("A page cannot be decided as one word. Ask it again.")
    _require_sight(actor, crop)
    reading = _reading(text, flag, may_be_empty=not KINDS[job.template.kind].gives_text)
    with open_books(job) as books:
        sitting = Sitting(books, [task.pk])
        task = sitting.tasks.get(task.pk) or task
        if task.state == Task.State.GOLD or task.is_final or task.closed_by == Task.Closer.REVIEWER:
            raise Refused("This has been decided already. Correct its label to change it.")
        backers = [a for a in sitting.answers[task.pk] if a.place_id and a.reading == reading]
        detail = _checked(detail) or agreed_detail(answer.detail for answer in backers)
        # A word that nobody typed right would be no fair test of anyone.
        label = _reviewed(crop, reading, is_gold=bool(reading.text and backers))
        for each in sitting.each_task():
            sitting.impose(each, label, detail)
        sitting.save()
        if label.is_gold:
            stock_gold(job, Crop.objects.filter(pk=crop.pk))
        record(actor, "decided", task, crop=crop.pk)


@transaction.atomic
def correct(
    actor: User, crop: Crop, text: str, flag: str = "", detail: Detail | None = None
) -> None:
    """Set any crop's label. Those who answered it are credited anew against this one."""
    actor.require(*BROWSING_ROLES)
    _require_sight(actor, crop)
    reading, detail = _reading(text, flag), _checked(detail)
    jobs = Task.objects.filter(crop=crop).values("job")
    list(Progress.objects.filter(job__in=jobs).select_for_update().order_by("pk"))
    record(actor, "corrected", crop)
    if turn := detail.get("turn"):
        turn_crop(crop, turn)
    if flag == Flag.MISORIENTED and turn:
        # Upright now and unlabelled, so the next job on its data set takes it up.
        Label.objects.filter(crop=crop).delete()
        crop.tasks.filter(state=Task.State.DONE).update(is_final=True)
        return
    if flag == Flag.NON_ENGLISH:
        record_script(crop, detail)
    was_gold = Label.objects.filter(crop=crop, is_gold=True).exists()
    save_labels([_reviewed(crop, reading, is_gold=was_gold)])
    _give_fresh_start(Gold.objects.filter(task__crop=crop))
    settle_crops([crop.pk])


@transaction.atomic
def ask_again(actor: User, task: Task) -> None:
    """Send a task from review back to the workers, for one more answer."""
    require_manager_of(actor, task.job)
    if not _send_back(task.job, Task.objects.filter(pk=task.pk)):
        raise Refused("This is no longer waiting for review.")
    record(actor, "reopened", task)


@transaction.atomic
def ask_all_again(actor: User, job: Job) -> int:
    """Send back everything in review, as after adding people to the pool. Says how many."""
    require_manager_of(actor, job)
    count = 0
    while sent := _send_back(job, job.tasks.all()):
        count += sent
    record(actor, "reopened", job, tasks=count)
    return count


def _send_back(job: Job, tasks: QuerySet[Task]) -> int:
    with open_books(job) as books:
        ids = list(tasks.filter(state=Task.State.REVIEW).values_list("pk", flat=True)[:AT_A_TIME])
        Lease.objects.filter(task__in=ids, is_skipped=True).update(is_skipped=False)
        sitting = Sitting(books, ids)
        for task in sitting.each_task():
            sitting.withdraw_places(task)  # Those who skipped it have passed them for good.
            sitting.ask_again(task)
        sitting.save()
    return len(ids)


@transaction.atomic
def set_gold(actor: User, labels: QuerySet[Label], is_gold: bool) -> int:
    """Say whether these labels test workers. Only reviewed and imported ones can."""
    actor.require(Role.MANAGER)
    chosen = Label.objects.visible_to(actor).filter(
        pk__in=labels.values("pk"), origin__in=[Origin.REVIEWED, Origin.IMPORTED]
    )
    datasets = list(Dataset.objects.filter(pk__in=chosen.values("crop__document__dataset")))
    count = chosen.update(is_gold=is_gold)
    for job in Job.objects.filter(dataset__in=datasets).order_by("pk"):
        with open_books(job) as books:
            if is_gold:
                stock_gold(job)
            else:
                dropped = job.alerts.filter(task__crop__label__is_gold=False, closed_at=None)
                dropped.update(closed_at=books.now)
    for dataset in datasets:
        record(actor, "marked" if is_gold else "unmarked", dataset, gold_labels=count)
    return count


def trust_gold(actor: User, gold: Gold) -> None:
    """Say that a suspect gold label is right after all."""
    require_manager_of(actor, gold.job)
    with open_books(gold.job) as books:
        _give_fresh_start(Gold.objects.filter(pk=gold.pk))
        settle(books, [gold.task_id])
        record(actor, "trusted", gold, job=gold.job_id)


def _give_fresh_start(gold: QuerySet[Gold]) -> None:
    gold.update(asked=0, failed=0, is_suspect=False)
    Alert.objects.filter(task__gold__in=gold, closed_at=None).update(closed_at=timezone.now())


def _require_sight(actor: User, crop: Crop) -> None:
    if not Crop.objects.visible_to(actor).contains(crop):
        raise PermissionDenied("You may not see this document.")


def _reading(text: str, flag: str, *, may_be_empty: bool = False) -> Reading:
    text = transcription(text)
    if flag and flag not in Flag.values:
        raise Refused("There is no such flag.")
    if (text and flag) or not (text or flag or may_be_empty):
        raise Refused("Type the word or choose a flag, but not both.")
    return Reading(text, flag)


def _checked(detail: Detail | None) -> Detail:
    detail = detail or {}
    if detail.get("turn") not in (None, 90, 180, 270):
        raise Refused("A crop can be turned by 90, 180 or 270 degrees.")
    if detail.get("script") not in (None, *SCRIPTS):
        raise Refused("There is no such script.")
    return detail


def _reviewed(crop: Crop, reading: Reading, *, is_gold: bool) -> Label:
    text, flag = reading
    return Label(crop_id=crop.pk, text=text, flag=flag, origin=Origin.REVIEWED, is_gold=is_gold)

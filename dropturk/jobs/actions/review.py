"""A manager's last word on a label, and on which labels are gold."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.text import persons_transcription
from dropturk.datasets.actions import require_sees_all
from dropturk.datasets.models import BROWSING_ROLES, Crop, Dataset, Document, Flag, Label, Origin
from dropturk.jobs import audited
from dropturk.jobs.actions.jobs import require_manager_of, require_running
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import SCRIPTS
from dropturk.jobs.kinds.rules import TURNS
from dropturk.jobs.models import Decision, Gold, Job, Task
from dropturk.jobs.outcomes import decisions, reviewing
from dropturk.jobs.outcomes.crop_changes import named_script
from dropturk.jobs.outcomes.crop_state import standing_decision
from dropturk.jobs.outcomes.gold import NEVER_GOLD
from dropturk.jobs.outcomes.ledger import open_job, open_ledger
from dropturk.jobs.outcomes.voting import UNKNOWN_SCRIPT, result_of
from dropturk.quality.votes import Reading

# A clockwise `turn`, from how the crop lay for the reviewer, or a `script`.
Detail = dict[str, Any]


def decide(
    actor: User, task: Task, text: str, flag: str = "", detail: Detail | None = None
) -> None:
    """Settle a dispute. In a job of flags alone, neither text nor flag means "fine"."""
    job = task.job
    require_manager_of(actor, job)
    if task.crop is None:
        raise Refused("A page cannot be decided as one word. Ask it again.")
    reading = _reading(text, flag, may_be_empty=not KINDS[job.template.kind].gives_text)
    with open_job(job) as ledger:
        crop = _visible_crop(actor, task.crop)
        task = Task.objects.get(pk=task.pk)
        if task.state not in Task.UNFINISHED and not task.has_own_result:
            raise Refused("This has been decided already. Correct its label to change it.")
        backers = [a for a in task.answers.counted() if a.reading == reading]
        if backers and not detail:
            agreed = result_of(backers, reading, 1.0)
            detail = {"turn": agreed.turn or None, "script": agreed.script or None}
        decision = _reviewed(crop, reading, detail or {}, task.rotation)
        decision.gold = Decision.Gold.IF_TYPED
        decisions.decide(ledger, [decision])
        record(actor, audited.DECIDED, task, crop=crop.pk)


def correct(
    actor: User,
    crop: Crop,
    text: str,
    flag: str = "",
    detail: Detail | None = None,
    seen_rotation: int | None = None,
) -> None:
    """Set any crop's label. Those who answered it are credited anew against this one.

    `seen_rotation` is the crop's when the reviewer looked at it. With it, a crop that two people
    turn at once is turned once.
    """
    actor.require(*BROWSING_ROLES)
    reading = _reading(text, flag)
    seen = crop.rotation if seen_rotation is None else seen_rotation
    with open_ledger(crop.document.dataset_id) as ledger:
        crop = _visible_crop(actor, crop)
        decision = _reviewed(crop, reading, detail or {}, seen)
        standing = standing_decision(list(crop.decisions.all()))
        if standing and flag not in NEVER_GOLD:
            decision.gold = standing.gold
        if not _changes_nothing(decision, crop, standing):
            decisions.decide(ledger, [decision])
            record(actor, audited.CORRECTED, crop)


def _changes_nothing(decision: Decision, crop: Crop, standing: Decision | None) -> bool:
    if decision.asks_again:
        return decision.rotation == crop.rotation
    label = getattr(crop, "label", None)
    said = ("text", "flag", "origin", "rotation", "script")
    is_repeat = standing and all(getattr(standing, f) == getattr(decision, f) for f in said)
    return bool(is_repeat and label and label.origin == Origin.REVIEWED)


def take_back(actor: User, decision: Decision) -> None:
    """Undo a review or an import on one crop, which returns to what stood before."""
    actor.require(*BROWSING_ROLES)
    with open_ledger(decision.crop.document.dataset_id) as ledger:
        crop = _visible_crop(actor, decision.crop)
        if decision != decision_to_take_back(crop):
            raise Refused("This label has changed since. Look at it again.")
        decisions.take_back(ledger, decision)
        record(actor, audited.TOOK_BACK_DECISION, crop)


def decision_to_take_back(crop: Crop) -> Decision | None:
    standing = standing_decision(list(crop.decisions.all()))
    return standing if standing and standing.is_trusted else None


@transaction.atomic
def ask_again(actor: User, task: Task) -> None:
    """Send a task from review back to the workers, for one more answer."""
    require_manager_of(actor, task.job)
    if not reviewing.reopen(task.job, Task.objects.filter(pk=task.pk), forget_skips=True):
        raise Refused("This is no longer waiting for review.")
    record(actor, audited.REOPENED, task)


@transaction.atomic
def ask_all_again(actor: User, job: Job) -> int:
    """Send back everything in review, as after adding people to the pool. Says how many."""
    require_manager_of(actor, job)
    if job.pool_id:
        require_sees_all(actor, job.dataset)
    count = reviewing.reopen(job, job.tasks.all(), forget_skips=True)
    record(actor, audited.REOPENED, job, tasks=count)
    return count


@transaction.atomic
def accept_majorities(actor: User, job: Job) -> int:
    """Label each dispute on which most answers agree. It counts as typed, not as reviewed."""
    require_manager_of(actor, job)
    require_running(job)
    count = reviewing.accept_majorities(job, job.tasks.about(Document.objects.visible_to(actor)))
    if count:
        record(actor, audited.ACCEPTED_MAJORITIES, job, tasks=count)
    return count


@transaction.atomic
def set_gold(actor: User, labels: QuerySet[Label], is_gold: bool) -> int:
    """Say whether these labels test workers. Only reviewed and imported ones can."""
    actor.require(Role.MANAGER)
    chosen = Label.objects.visible_to(actor).filter(
        pk__in=labels.values("pk"), origin__in=Decision.TRUSTED_ORIGINS
    )
    total = 0
    datasets = Dataset.objects.filter(pk__in=chosen.values("crop__document__dataset"))
    for dataset in datasets.order_by("pk"):
        with open_ledger(dataset.pk) as ledger:
            own = chosen.filter(crop__document__dataset=dataset)
            count = decisions.mark_as_gold(ledger, own, is_gold)
        action = audited.MARKED_GOLD if is_gold else audited.UNMARKED_GOLD
        record(actor, action, dataset, gold_labels=count)
        total += count
    return total


def trust_gold(actor: User, gold: Gold) -> None:
    """Say that a suspect gold label is right after all."""
    require_manager_of(actor, gold.job)
    with open_job(gold.job) as ledger:
        decisions.trust_gold(ledger, gold)
        record(actor, audited.TRUSTED_GOLD, gold, job=gold.job_id)


def _visible_crop(actor: User, crop: Crop) -> Crop:
    """Fetched anew, since it may have been rotated or withdrawn before the lock was taken."""
    if not (fresh := Crop.objects.visible_to(actor).filter(pk=crop.pk).first()):
        raise PermissionDenied("You may not see this document.")
    return fresh


def _reading(text: str, flag: str, *, may_be_empty: bool = False) -> Reading:
    text = persons_transcription(text)
    if flag and flag not in Flag.values:
        raise Refused("There is no such flag.")
    if (text and flag) or not (text or flag or may_be_empty):
        raise Refused("Type the word or choose a flag, but not both.")
    return Reading(text, flag)


def _reviewed(crop: Crop, reading: Reading, detail: Detail, seen_rotation: int) -> Decision:
    turn, script = detail.get("turn"), detail.get("script")
    if turn not in (None, *TURNS) or seen_rotation not in (0, *TURNS):
        raise Refused("A crop can be turned by 90, 180 or 270 degrees.")
    if script not in (None, *SCRIPTS):
        raise Refused("There is no such script.")
    if reading.flag == Flag.NON_ENGLISH:
        script = script or UNKNOWN_SCRIPT
    elif getattr(getattr(crop, "label", None), "origin", "") != Origin.REVIEWED:
        script = named_script(crop)  # Workers named it, and the reviewer has not said otherwise.
    return Decision(
        crop=crop,
        text=reading.text,
        flag=reading.flag,
        origin=Origin.REVIEWED,
        rotation=(seen_rotation + (turn or 0)) % 360,
        asks_again=reading.flag == Flag.MISORIENTED and bool(turn),
        script=script or "",
    )

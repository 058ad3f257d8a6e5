"""Testing workers with tasks whose answer is known: gold, and planted wrong suggestions."""

import random
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from dropturk.accounts.models import User
from dropturk.jobs import field_labels
from dropturk.jobs.kinds import KINDS, fields
from dropturk.jobs.kinds.verify import spoil
from dropturk.jobs.models import Answer, Job, Lease, Task, WorkerRecord
from dropturk.jobs.models.tasks import is_held_back
from dropturk.quality.workers import gold_rate

# In a job that shows suggestions, this share of the gold gets a planted one.
PLANTED_SHARE = 0.7
# Spoiling a doubtful reading might make it right, and blame the person who then accepts it.
SURE_ENOUGH_TO_SPOIL = 0.8
# From this many recent failures on, every suggestion that a worker gets may be a planted one.
SUSPECTED = 6
# A sheet is answered all at once, so at least this many true readings come between planted ones.
# That leaves a sheet of twelve with too few to pause anyone.
GAP_ON_A_SHEET = 2

chance = random.Random()


def tests_among(count: int, record: WorkerRecord) -> int:
    """How many of a worker's next tasks should test them."""
    template = record.job.template
    types_blind = not KINDS[template.kind].suggests(template)
    rate = gold_rate(record.answers, record.tally, record.failed_lately, types_blind)
    return int(rate * count + chance.random())


def unmet_gold_pages(worker: User, job: Job, now: datetime) -> QuerySet[Task]:
    """Gold tasks whose page this person has answered in no job, and does not hold now."""
    is_gold = field_labels.standing_decisions(job.template).filter(is_gold=True)
    leased = Lease.objects.filter(task=OuterRef("pk"), worker=worker)
    tasks = Task.objects.filter(
        Exists(is_gold.filter(page=OuterRef("page"))),
        ~Exists(Answer.objects.filter(task__page=OuterRef("page"), worker=worker)),
        ~Exists(leased.filter(Q(is_skipped=True) | Q(slot__free_at__gt=now))),
        gold__job=job,
        gold__is_suspect=False,
        page__document__is_withdrawn=False,
    )
    if job.is_outside:
        tasks = tasks.filter(~is_held_back())
    return tasks.select_related("page").order_by("gold")


def plant(job: Job, leases: Sequence[Lease], tests: int, screen: int) -> None:
    """Spoil up to `tests` suggestions: on gold, and on ordinary tasks where gold falls short."""
    gap = GAP_ON_A_SHEET if screen > 1 else 0
    planted = [-1]  # The batch before this one may have ended with one.
    places = chance.sample(range(len(leases)), len(leases))
    for at in sorted(places, key=lambda at: leases[at].task.state != Task.State.GOLD):
        lease = leases[at]
        if not (tests and lease.suggestion) or any(abs(at - p) <= gap for p in planted):
            continue
        if wrong := _wrong_suggestion(job, lease):
            lease.suggestion, lease.is_planted = wrong, True
            planted.append(at)
            tests -= 1


def _wrong_suggestion(job: Job, lease: Lease) -> str | None:
    if not (crop := lease.task.crop):
        return fields.wrong_suggestion(job, lease, SURE_ENOUGH_TO_SPOIL)
    if lease.task.state == Task.State.GOLD:
        right, is_chosen = crop.label.text, chance.random() < PLANTED_SHARE
    else:
        right, is_chosen = lease.suggestion, crop.confidence >= SURE_ENOUGH_TO_SPOIL
    wrong = spoil(right, job.template.allowed_characters) if is_chosen else right
    return wrong if wrong != right else None

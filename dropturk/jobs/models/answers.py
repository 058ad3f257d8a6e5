import uuid
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Abs
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.datasets.models import Flag
from dropturk.jobs.models.jobs import Job
from dropturk.jobs.models.tasks import Task
from dropturk.quality.votes import Reading

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
# Order by ABS(id), not id, or the planner may scan the primary key through every other job's rows.
# The indexes below hold the same expression.
ID_ORDER = Abs("id")


class AnswerSlotQuerySet(models.QuerySet["AnswerSlot"]):
    def held(self, job: Job, now: datetime) -> "AnswerSlotQuerySet":
        return self.filter(job=job, is_wanted=True, holder__isnull=False, free_at__gt=now)

    def held_by(self, worker: int, job: Job, now: datetime) -> "AnswerSlotQuerySet":
        theirs = Lease.objects.filter(pk=OuterRef("holder"), worker=worker)
        return self.held(job, now).filter(Exists(theirs))

    def close(self) -> None:
        self.filter(is_wanted=True).update(is_wanted=False, holder=None, free_at=LONG_AGO)


class AnswerSlot(models.Model):
    """Room for one counted answer. A task's slots are its overlap limit, held by the database."""

    class Lane(models.IntegerChoices):
        FIRST = 0
        # Another opinion on a task already answered. These are handed out first.
        AGAIN = 1
        # Made for one lease of a gold task, and offered to nobody else.
        GOLD = 2

    QUEUED_LANES = (Lane.AGAIN, Lane.FIRST)

    # A copy of its task's, for the indexes. The task's own key is what holds it to the job.
    job = models.ForeignKey(
        Job, models.CASCADE, related_name="slots", db_index=False, db_constraint=False
    )
    task = models.ForeignKey(Task, models.CASCADE, related_name="slots")
    lane = models.PositiveSmallIntegerField(choices=Lane, default=Lane.FIRST)
    # False for good once it is filled or no longer needed.
    is_wanted = models.BooleanField(default=True)
    # The newest lease on it, and when that runs out. Queries compare that with the time, so a lease
    # needs no clean-up in order to lapse.
    holder = models.UUIDField(null=True)
    free_at = models.DateTimeField(default=LONG_AGO)

    objects = AnswerSlotQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index("job", "lane", ID_ORDER, condition=Q(is_wanted=True), name="wanted_slots"),
            models.Index(
                fields=["job", "free_at"],
                condition=Q(is_wanted=True, holder__isnull=False),
                name="held_slots",
            ),
        ]

    def __str__(self) -> str:
        return f"Answer slot {self.pk}"


class Lease(models.Model):
    """One showing of a task to a person. Its id is all that their browser learns of the task."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(Task, models.CASCADE, related_name="leases", db_index=False)
    slot = models.ForeignKey(AnswerSlot, models.CASCADE, related_name="leases")
    worker = models.ForeignKey(User, models.PROTECT, related_name="leases", db_index=False)
    # The reading that was shown with the crop, if any.
    suggestion = models.TextField(blank=True)
    # The suggestion was made wrong on purpose, to see whether the person looks.
    is_planted = models.BooleanField(default=False)
    # Part of the qualification round, so the answer gets feedback.
    is_practice = models.BooleanField(default=False)
    # Given back unanswered. If it was skipped too, the task is not shown to this person again.
    is_released = models.BooleanField(default=False)
    is_skipped = models.BooleanField(default=False)
    leased_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["task", "worker"], name="leases_of_a_task")]

    def __str__(self) -> str:
        return f"Lease {self.pk}"

    def holds_its_slot(self, now: datetime) -> bool:
        """False once it is given back, has lapsed, or its answer is no longer wanted."""
        slot = self.slot
        return slot.is_wanted and slot.holder == self.pk and slot.free_at > now


MISTAKE_BELOW = 0.1
IS_MISTAKE = Q(credit__lt=MISTAKE_BELOW)


class AnswerQuerySet(models.QuerySet["Answer"]):
    def counted(self) -> "AnswerQuerySet":
        return self.filter(slot__isnull=False)

    def newest_first(self, worker: int, job: int) -> models.QuerySet[Any]:
        """One person's in one job. Filter on `order` in place of the id."""
        return self.filter(worker=worker, job=job).alias(order=ID_ORDER).order_by("-order")

    def mistakes(self) -> "AnswerQuerySet":
        return self.filter(IS_MISTAKE)


class Answer(models.Model):
    """What a person sent. It is never overwritten: an undo arrives as the next revision."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="answers", db_index=False)
    revision = models.PositiveSmallIntegerField(default=0)
    job = models.ForeignKey(Job, models.CASCADE, related_name="answers")
    task = models.ForeignKey(Task, models.CASCADE, related_name="answers", db_index=False)
    worker = models.ForeignKey(User, models.PROTECT, related_name="answers", db_index=False)
    # An answer counts while it fills a slot. A late or superseded one is kept without.
    slot = models.OneToOneField(AnswerSlot, models.CASCADE, null=True, related_name="answer")
    text = models.TextField(blank=True)
    flag = models.CharField(max_length=12, choices=Flag, blank=True)
    # What else the kind of task asks for: a turn, a script, a page's words.
    detail = models.JSONField(null=True)
    milliseconds = models.PositiveIntegerField(default=0)
    # The version of the job's guidelines that was on screen.
    guidelines = models.PositiveIntegerField(default=1)
    answered_at = models.DateTimeField(default=timezone.now)
    # What it earned, at the pool's rates of that moment.
    pay = models.DecimalField(max_digits=16, decimal_places=6, default=Decimal(0))
    # The chance that it is right, once gold, a reviewer or another voter has something to say.
    credit = models.FloatField(null=True)
    # Whether it is the same as the model's reading. Set only on gold and on test and drift samples,
    # where that reading has no say in whether the answer counts as right.
    repeats_model = models.BooleanField(null=True)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["task", "worker"], name="answers_to_a_task"),
            models.Index("worker", "job", ID_ORDER, name="answers_of_a_worker"),
            models.Index(fields=["worker", "id"], condition=IS_MISTAKE, name="mistakes"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["lease", "revision"], name="an_answer_is_stored_once"),
            models.UniqueConstraint(
                fields=["task", "worker"],
                condition=Q(slot__isnull=False),
                name="one_counted_answer_a_person",
            ),
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"

    @property
    def reading(self) -> Reading:
        return Reading(self.text, self.flag)

    @property
    def turn(self) -> int:
        """How far clockwise the worker turned the crop, from how it was shown."""
        return (self.detail or {}).get("turn") or 0

    @property
    def script(self) -> str:
        return (self.detail or {}).get("script") or ""

    @property
    def is_mistake(self) -> bool:
        return self.credit is not None and self.credit < MISTAKE_BELOW

    @property
    def fell_for_plant(self) -> bool:
        return self.lease.is_planted and self.text == self.lease.suggestion

"""Running totals, so that no page or request counts rows. Only `jobs.outcomes` adds to them."""

from datetime import timedelta
from decimal import Decimal

from django.db import models
from django.db.models import Q

from dropturk.accounts.models import User
from dropturk.jobs.models.jobs import Job
from dropturk.jobs.models.quality import Alert
from dropturk.quality.tallies import Tally, shared_mistakes
from dropturk.quality.workers import Concern


class JobTotals(models.Model):
    """The sums over a job's tasks and answers."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="progress")
    tasks = models.IntegerField(default=0)
    done = models.IntegerField(default=0)
    in_review = models.IntegerField(default=0)
    held = models.IntegerField(default=0)
    model_labelled = models.IntegerField(default=0)
    flags = models.JSONField(default=dict)
    # Summed over the tasks that are done.
    confidence = models.FloatField(default=0)
    # The part of `done` and of `confidence` that is test and drift samples.
    blind_done = models.IntegerField(default=0)
    blind_confidence = models.FloatField(default=0)
    audits = models.IntegerField(default=0)
    audits_failed = models.IntegerField(default=0)
    # One for each person and task. Those about withdrawn documents are gone, with their tasks.
    answers = models.IntegerField(default=0)
    right = models.FloatField(default=0)
    judged = models.IntegerField(default=0)
    spent = models.DecimalField(max_digits=16, decimal_places=6, default=Decimal(0))
    # How each model has done at each level of confidence: {"model/band": [right, judged]}.
    bands = models.JSONField(default=dict)
    # The checked answers whose `repeats_model` is true and false, and how many of each were wrong.
    repeats = models.IntegerField(default=0)
    repeats_wrong = models.IntegerField(default=0)
    dissents = models.IntegerField(default=0)
    dissents_wrong = models.IntegerField(default=0)

    def __str__(self) -> str:
        return f"Totals of job {self.job_id}"

    @property
    def open(self) -> int:
        return self.tasks - self.done - self.in_review - self.held

    def labels(self, *, blind: bool) -> Tally:
        """The test and drift samples that are labelled so far, or the other words."""
        if blind:
            return Tally(self.blind_confidence, self.blind_done)
        return Tally(self.confidence - self.blind_confidence, self.done - self.blind_done)

    @property
    def shared_mistakes(self) -> float:
        return shared_mistakes(
            repeats=Tally(self.repeats - self.repeats_wrong, self.repeats),
            dissents=Tally(self.dissents - self.dissents_wrong, self.dissents),
        )

    @property
    def estimated_accuracy(self) -> float | None:
        return min(self.confidence / self.done, 1.0) if self.done else None

    @property
    def answers_per_word(self) -> float | None:
        return self.answers / self.done if self.done else None


class Counters(models.Model):
    """What one person did in one job."""

    # These three outlive withdrawn documents, since the work was done and has to be paid.
    answers = models.IntegerField(default=0)
    milliseconds = models.BigIntegerField(default=0)
    pay = models.DecimalField(max_digits=16, decimal_places=6, default=Decimal(0))
    flags = models.JSONField(default=dict)
    # The finished tasks on which theirs was the last answer.
    closed = models.IntegerField(default=0)
    # The summed `Answer.credit`, from gold and agreement together, and how many answers have one.
    right = models.FloatField(default=0)
    judged = models.IntegerField(default=0)
    gold_right = models.IntegerField(default=0)
    gold_asked = models.IntegerField(default=0)
    planted_caught = models.IntegerField(default=0)
    planted = models.IntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def tally(self) -> Tally:
        return Tally(self.right, self.judged)

    @property
    def time_worked(self) -> timedelta:
        return timedelta(milliseconds=self.milliseconds)

    @property
    def accuracy(self) -> float | None:
        return self.tally.share

    @property
    def interval(self) -> tuple[float, float]:
        return self.tally.interval()

    @property
    def agreement(self) -> float | None:
        return Tally(self.right - self.gold_right, self.judged - self.gold_asked).share


class WorkerRecordQuerySet(models.QuerySet["WorkerRecord"]):
    def paused_for_harm(self) -> "WorkerRecordQuerySet":
        """Until such a pause is undone, it holds in all the jobs of its pool."""
        return self.filter(pause_reason__in=[str(concern) for concern in Concern])


class WorkerRecord(Counters):
    """A worker's record in a job."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="worker_records", db_index=False)
    worker = models.ForeignKey(User, models.PROTECT, related_name="worker_records")
    is_qualified = models.BooleanField(default=True)
    # Of their latest answers. Set beside `accuracy`, it shows drift.
    recent_accuracy = models.FloatField(null=True)
    # How many answers they had given when a manager let them take the practice round again.
    practice_from = models.IntegerField(default=0)
    failed_lately = models.PositiveSmallIntegerField(default=0)
    paused_at = models.DateTimeField(null=True)
    pause_reason = models.CharField(max_length=16, choices=Alert.Kind, blank=True)
    # The detectors ignore answers up to this id: a manager has seen them and undone the pause.
    excused_to = models.BigIntegerField(default=0)
    # After a pause or its undoing, their answers below this id are still to be weighed again.
    reweigh_below = models.BigIntegerField(null=True)
    # For each lane, the id of the first slot that they could fill. Leasing starts there, or a fast
    # worker's query would pass over ever more tasks that they have answered already.
    queue_starts = models.JSONField(default=dict)
    # How many answers they will have given when those starts are next moved up.
    queue_starts_due = models.IntegerField(default=0)
    # The time up to here is spent on answers already in, and cannot be claimed again.
    clocked_to = models.DateTimeField(null=True)

    objects = WorkerRecordQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "worker"], name="one_worker_record")]
        indexes = [
            models.Index(
                fields=["job"], condition=Q(reweigh_below__isnull=False), name="to_reweigh"
            )
        ]

    def __str__(self) -> str:
        return f"Worker {self.worker_id} in job {self.job_id}"

    @property
    def is_paused(self) -> bool:
        return self.paused_at is not None

    @property
    def practice_answers(self) -> int:
        """How far they have got in their current practice round."""
        return self.answers - self.practice_from

    @property
    def failed_practice(self) -> bool:
        return self.pause_reason == Alert.Kind.QUALIFICATION


class HourlyWork(Counters):
    """The same counters for the answers of one hour."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="hourly_work", db_index=False)
    worker = models.ForeignKey(User, models.PROTECT, related_name="hourly_work", db_index=False)
    hour = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "hour", "worker"], name="one_hour_of_work")
        ]
        indexes = [models.Index(fields=["worker", "hour"], name="hours_of_a_worker")]

    def __str__(self) -> str:
        return f"Worker {self.worker_id} in job {self.job_id} at {self.hour}"


class PayEntry(models.Model):
    """Work or cost that no stored answer accounts for. With the answers, these add up to pay."""

    class Reason(models.TextChoices):
        # What was earned by answers that have been erased with their document.
        WITHDRAWN = "withdrawn"
        # A crowd's reward for a batch, with its fee. A rejection adds the same amount negated.
        BATCH = "batch"
        # A manager's, on top of what the answers earned. A correction may be negative.
        BONUS = "bonus"
        CORRECTION = "correction"

    ADJUSTMENTS = (Reason.BONUS, Reason.CORRECTION)

    job = models.ForeignKey(Job, models.CASCADE, related_name="pay_entries")
    worker = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    hour = models.DateTimeField()
    reason = models.CharField(max_length=12, choices=Reason)
    answers = models.IntegerField(default=0)
    milliseconds = models.BigIntegerField(default=0)
    pay = models.DecimalField(max_digits=16, decimal_places=6, default=Decimal(0))
    # What an adjustment is for. The worker reads it.
    note = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return f"Pay entry {self.pk}"

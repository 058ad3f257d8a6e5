import secrets
import uuid
from datetime import timedelta
from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import barrier
from dropturk.base.validators import between
from dropturk.base.work import Work
from dropturk.jobs.models import Job

# No 0, 1, I or O, since people copy codes by hand.
CODE_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(10))


class Crowd(models.Model):
    """The outside pool that stands for a service."""

    # A key of `services.SERVICES`.
    service = models.CharField(max_length=12, primary_key=True)
    pool = models.OneToOneField(Pool, models.PROTECT, related_name="crowd")

    def __str__(self) -> str:
        return str(self.pool)


class CampaignQuerySet(models.QuerySet["Campaign"]):
    def visible_to(self, user: User) -> "CampaignQuerySet":
        return self.filter(job__in=Job.objects.visible_to(user))

    def live(self) -> "CampaignQuerySet":
        return self.filter(stopped_at=None)


class Campaign(Work):
    """A job on offer to a crowd, in batches. Its work is one round of talk with the service."""

    task_name = "dropturk.marketplaces.tasks.sync"

    job = models.ForeignKey(Job, models.PROTECT, related_name="campaigns")
    crowd = models.ForeignKey(Crowd, models.PROTECT, related_name="+")
    # Workers come to this site, at a path that holds the key.
    site = models.CharField(max_length=200)
    key = models.UUIDField(unique=True, default=uuid.uuid4)
    title = models.CharField(max_length=128)
    description = models.TextField(max_length=2000)
    # Of one batch: its answers, its expected length, its pay, and that pay with fees.
    size = models.PositiveSmallIntegerField(validators=between(1, 2000))
    minutes = models.PositiveSmallIntegerField(validators=between(1, 240))
    reward = models.DecimalField(max_digits=5, decimal_places=2, validators=[MinValueValidator(0)])
    cost = models.DecimalField(max_digits=12, decimal_places=4)
    # From one address.
    starts_an_hour = models.PositiveIntegerField(default=120, validators=between(1, 100_000))
    # For a service that gives everyone the same completion code.
    code = models.CharField(max_length=10, default=new_code)
    # The service's name for what keeps paused workers out.
    soft_block = models.CharField(max_length=64, blank=True)
    stopped_at = models.DateTimeField(null=True, blank=True)
    # Stopped, taken down and paid for, so the service is asked no more.
    is_settled = models.BooleanField(default=False)

    objects = CampaignQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["job"], condition=Q(stopped_at=None), name="one_live_campaign"
            )
        ]

    def __str__(self) -> str:
        return f"Campaign {self.pk}"

    @property
    def url(self) -> str:
        return f"{self.site}/crowd/{self.key}/"

    @property
    def minutes_allowed(self) -> int:
        return 3 * self.minutes + 10

    @property
    def time_allowed(self) -> timedelta:
        return timedelta(minutes=self.minutes_allowed)

    @property
    def hourly_pay(self) -> Decimal:
        return self.reward * 60 / self.minutes

    @property
    def must_withdraw(self) -> bool:
        dataset = self.job.dataset
        return dataset.has_expired or bool(barrier(dataset.privacy, pool=self.job.pool))

    @property
    def is_over(self) -> bool:
        return self.stopped_at is not None or self.must_withdraw


class Posting(models.Model):
    """A HIT or a study. The row is saved before the service hears of it, so none is forgotten."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="postings")
    # The service is given this, so that what a lost reply made can be found again.
    token = models.UUIDField(default=uuid.uuid4)
    remote_id = models.CharField(max_length=64, blank=True)
    # How many batches it can be charged for.
    places = models.PositiveIntegerField(default=1)
    # Nobody can take it any more, and all its work has been decided.
    is_closed = models.BooleanField(default=False)
    posted_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Posting {self.pk}"


class VisitQuerySet(models.QuerySet["Visit"]):
    def visible_to(self, user: User) -> "VisitQuerySet":
        return self.filter(campaign__job__in=Job.objects.visible_to(user))

    def owed(self) -> "VisitQuerySet":
        return self.filter(status__in=Visit.OWED)

    def undecided(self) -> "VisitQuerySet":
        return self.filter(status=Visit.Status.SUBMITTED, decision="")


class Visit(models.Model):
    """One person's go at one batch: an assignment, a submission or a use of the link."""

    class Status(models.TextChoices):
        WORKING = "working"
        ABANDONED = "abandoned"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        REJECTED = "rejected"

    OWED = (Status.SUBMITTED, Status.APPROVED)
    HANDED_IN = (*OWED, Status.REJECTED)

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="visits")
    worker = models.ForeignKey(User, models.PROTECT, related_name="visits")
    # The service's name for it, or an open link's completion code.
    reference = models.CharField(max_length=64, db_index=True)
    # As the service last reported it.
    status = models.CharField(max_length=10, choices=Status, default=Status.WORKING)
    # The status that the service is to be asked for, and what the worker is told of a rejection.
    decision = models.CharField(max_length=10, choices=Status, blank=True)
    reason = models.TextField(blank=True)
    shown = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    answers = models.PositiveIntegerField(default=0)
    # They did the whole batch, or all that there was for them.
    is_complete = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = VisitQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "reference", "worker"], name="one_visit_of_a_reference"
            )
        ]

    def __str__(self) -> str:
        return f"Visit {self.pk}"

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.finished_at else None

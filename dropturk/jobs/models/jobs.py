from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import Pool, User
from dropturk.datasets.models import Crop, Dataset, Flag, Page
from dropturk.jobs.models.templates import Template

MOST_OVERLAP = 9


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, user: User) -> "JobQuerySet":
        """Those whose progress this person may follow. Crops and text are asked apart."""
        return self.filter(dataset__in=Dataset.objects.given_to(user))

    def offered_to(self, user: User) -> "JobQuerySet":
        """Those meant for this person. `routing` says whether their class lets them in."""
        pools = Pool.members.through.objects.filter(user=user).values("pool")
        return self.filter(Q(pool__in=pools) | Q(pool=None, owner=user))


class Job(models.Model):
    name = models.CharField(max_length=100)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="jobs")
    template = models.ForeignKey(Template, models.PROTECT, related_name="jobs")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Without a pool, the owner labels alone.
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, blank=True, related_name="jobs")
    # A fixed number of answers a task. Without one, each is asked until `target` is met.
    overlap = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(MOST_OVERLAP)]
    )
    target = models.FloatField(
        default=0.99, validators=[MinValueValidator(0.8), MaxValueValidator(0.9999)]
    )
    # Words the model has proved it reads to the target become labels with no person asked.
    lets_model_pass = models.BooleanField(default=False)
    # How many gold questions, with feedback, a worker must get through first.
    qualification = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(100)])
    pauses_workers = models.BooleanField(default=True)
    doubtful_first = models.BooleanField(default=False)
    budget = models.DecimalField(
        max_digits=12, decimal_places=2, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    priority = models.SmallIntegerField(
        default=0, validators=[MinValueValidator(-100), MaxValueValidator(100)]
    )
    is_paused = models.BooleanField(default=False)
    pause_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def answers_at_first(self) -> int:
        return self.overlap or 1

    @property
    def is_outside(self) -> bool:
        return bool(self.pool and self.pool.is_outside)


class Task(models.Model):
    """One question: about a crop, or about a whole page."""

    class State(models.TextChoices):
        OPEN = "open"
        # Kept from an outside crowd until a manager releases it.
        HELD = "held"
        REVIEW = "review"
        DONE = "done"
        # Its label is known already. It is asked to test workers, and is in none of the totals.
        GOLD = "gold"

    class Closer(models.TextChoices):
        PEOPLE = "people"
        MODEL = "model"
        REVIEWER = "reviewer"

    job = models.ForeignKey(Job, models.CASCADE, related_name="tasks", db_index=False)
    crop = models.ForeignKey(Crop, models.CASCADE, null=True, related_name="tasks")
    page = models.ForeignKey(Page, models.CASCADE, null=True, related_name="tasks", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # How it came out, once it is done.
    closed_at = models.DateTimeField(null=True)
    closed_by = models.CharField(max_length=8, choices=Closer, blank=True)
    flag = models.CharField(max_length=12, choices=Flag, blank=True)
    confidence = models.FloatField(default=0)
    # Later votes cannot change it: a reviewer decided it, or its crop has been turned since.
    is_final = models.BooleanField(default=False)
    # The chance that the model's reading is right, as last added to `Progress.bands`.
    model_credit = models.FloatField(null=True)
    model_band = models.CharField(max_length=24, blank=True)
    # The model could have labelled it, and people are asked in order to check on that.
    is_audit = models.BooleanField(default=False)
    # How often its crop was turned before it was asked.
    turns = models.PositiveSmallIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["job", "state", "id"], name="tasks_by_state"),
            models.Index(fields=["page"], condition=Q(page__isnull=False), name="tasks_of_a_page"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(crop__isnull=True) ^ Q(page__isnull=True), name="task_is_crop_or_page"
            )
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"

    @property
    def document_id(self) -> int:
        subject = self.crop or self.page
        assert subject
        return subject.document_id

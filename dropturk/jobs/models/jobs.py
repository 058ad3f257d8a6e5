from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import Pool, User
from dropturk.datasets.models import Crop, Dataset, Page
from dropturk.jobs.models.templates import Template


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, user: User) -> "JobQuerySet":
        """Those whose progress this person may follow. Crops and text are asked apart."""
        return self.filter(dataset__in=Dataset.objects.given_to(user))

    def offered_to(self, user: User) -> "JobQuerySet":
        """Those meant for this person. `routing` says whether their class lets them in."""
        return self.filter(Q(pool__in=user.pools.all()) | Q(pool=None, owner=user))


class Job(models.Model):
    name = models.CharField(max_length=100)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="jobs")
    template = models.ForeignKey(Template, models.PROTECT, related_name="jobs")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Without a pool, the owner labels alone.
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, blank=True, related_name="jobs")
    overlap = models.PositiveSmallIntegerField(default=3)
    priority = models.SmallIntegerField(default=0)
    is_paused = models.BooleanField(default=False)
    pause_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Task(models.Model):
    """One question: about a crop, or about a whole page."""

    class State(models.TextChoices):
        OPEN = "open"
        # Kept from an outside crowd until a manager releases it.
        HELD = "held"
        REVIEW = "review"
        DONE = "done"

    job = models.ForeignKey(Job, models.CASCADE, related_name="tasks", db_index=False)
    crop = models.ForeignKey(Crop, models.CASCADE, null=True, related_name="tasks")
    page = models.ForeignKey(Page, models.CASCADE, null=True, related_name="tasks")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["job", "state"], name="tasks_by_state")]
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

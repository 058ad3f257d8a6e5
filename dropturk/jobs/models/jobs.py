from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import Privacy
from dropturk.base.validators import between
from dropturk.datasets.models import Dataset
from dropturk.jobs.models.templates import Template

MOST_OVERLAP = 9
LOWEST_TARGET, HIGHEST_TARGET = 0.8, 0.9999


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, user: User) -> "JobQuerySet":
        """Those whose progress this person may follow. Crops and text are asked apart."""
        return self.filter(dataset__in=Dataset.objects.given_to(user))

    def listed(self) -> "JobQuerySet":
        """All but the archived. One that has work again, as after a correction, comes back."""
        return self.exclude(is_archived=True, progress__done=F("progress__tasks"))

    def offered_to(self, user: User) -> "JobQuerySet":
        """Those meant for this person. Their privacy class is asked apart."""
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
        null=True, blank=True, validators=between(1, MOST_OVERLAP)
    )
    target = models.FloatField(
        default=0.99,
        validators=between(LOWEST_TARGET, HIGHEST_TARGET),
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
    priority = models.SmallIntegerField(default=0, validators=between(-100, 100))
    # Kept here, so that the workbench learns of a revision without a query of its own.
    guidelines_version = models.PositiveIntegerField(default=1)
    is_paused = models.BooleanField(default=False)
    pause_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # From then on it asks nothing more. Its labels and pay stay.
    ended_at = models.DateTimeField(null=True, blank=True)
    # Left out of the lists of jobs, for as long as it has no work.
    is_archived = models.BooleanField(default=False)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def answers_at_first(self) -> int:
        return self.overlap or 1

    @property
    def is_outside(self) -> bool:
        return bool(self.pool and self.pool.is_outside)

    @property
    def shows_page(self) -> bool:
        """Whether its crops come in reading order, each beside its whole page.

        That shows whole documents, so it is never done for a crowd, nor for confidential data
        that goes to a pool.
        """
        is_guarded = self.pool_id is not None and self.dataset.privacy == Privacy.CONFIDENTIAL
        return self.template.shows_page and not (self.is_outside or is_guarded)

    def instructions(self, version: int | None = None) -> str:
        """The current ones, or those of an earlier version."""
        version = self.guidelines_version if version is None else version
        revision = self.revisions.filter(version=version).first() if version > 1 else None
        return (revision or self.template).instructions

import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.datasets.models import Flag
from dropturk.jobs.models.jobs import Job, Task


class Place(models.Model):
    """Room for one counted answer. A task's places are its overlap limit, held by the database."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="places", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="places")
    is_wanted = models.BooleanField(default=True)
    # The newest lease on it, and when that runs out. Queries compare the time: nothing sweeps.
    holder = models.UUIDField(null=True)
    free_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["job", "id"], condition=Q(is_wanted=True), name="wanted_places")
        ]

    def __str__(self) -> str:
        return f"Place {self.pk}"


class Lease(models.Model):
    """One showing of a task to a person. Its id is all that their browser learns of the task."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    task = models.ForeignKey(Task, models.CASCADE, related_name="leases")
    place = models.ForeignKey(Place, models.CASCADE, related_name="leases")
    worker = models.ForeignKey(User, models.PROTECT, related_name="leases")
    # The reading that was shown with the crop, if any.
    suggestion = models.TextField(blank=True)
    # The suggestion was made wrong on purpose, to see whether the person looks.
    is_planted = models.BooleanField(default=False)
    is_skipped = models.BooleanField(default=False)
    leased_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Lease {self.pk}"


class Answer(models.Model):
    """What a person sent. It is never overwritten: an undo arrives as the next revision."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="answers", db_index=False)
    revision = models.PositiveSmallIntegerField(default=0)
    job = models.ForeignKey(Job, models.CASCADE, related_name="answers")
    task = models.ForeignKey(Task, models.CASCADE, related_name="answers")
    worker = models.ForeignKey(User, models.PROTECT, related_name="answers")
    # An answer counts while it fills a place. A late or superseded one is kept without.
    place = models.OneToOneField(Place, models.CASCADE, null=True, related_name="answer")
    text = models.TextField(blank=True)
    flag = models.CharField(max_length=12, choices=Flag, blank=True)
    # What else the kind of task asks for: a turn, a script, a page's words.
    detail = models.JSONField(null=True)
    milliseconds = models.PositiveIntegerField(default=0)
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["lease", "revision"], name="an_answer_is_stored_once"),
            models.UniqueConstraint(
                fields=["task", "worker"],
                condition=Q(place__isnull=False),
                name="one_counted_answer_a_person",
            ),
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"

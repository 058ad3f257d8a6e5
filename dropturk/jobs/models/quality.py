from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.datasets.models import Crop, Document
from dropturk.jobs.models.jobs import Job
from dropturk.jobs.models.tasks import Task


class Gold(models.Model):
    """A task whose label is known, put to each worker at most once."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="gold")
    task = models.OneToOneField(Task, models.CASCADE, related_name="gold")
    # When a manager last said that its label is right. Only later attempts count against it.
    trusted_at = models.DateTimeField(null=True)
    # Attempts by good workers only.
    asked = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    is_suspect = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Gold {self.pk}"


class PossibleDispute(models.Model):
    """A crop whose label an answer has disagreed with, or that is asked as gold and so may get one.

    The search for disputed labels reads the answers of only these crops. A row too many never
    changes its result, so a row stays when the answer is undone or the label is corrected.
    """

    crop = models.OneToOneField(Crop, models.CASCADE, primary_key=True, related_name="+")
    # A copy of its crop's, so that the search can pass over whole documents.
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Possible dispute about crop {self.pk}"


class Alert(models.Model):
    """Something a job's managers should look at. Its message holds no transcription."""

    class Kind(models.TextChoices):
        JUNK = "junk", "Mostly wrong answers"
        FLAGGING = "flagging", "Flagging everything"
        RUBBER_STAMPING = "rubber_stamping", "Accepting wrong suggestions"
        SPEED = "speed", "Impossible speed"
        QUALIFICATION = "qualification", "Failed the practice round"
        BY_HAND = "by_hand", "Paused by a manager"
        SUSPECT_GOLD = "suspect_gold", "Suspect gold"
        BUDGET = "budget", "Budget reached"
        AUDIT = "audit", "The model failed its audit"

    job = models.ForeignKey(Job, models.CASCADE, related_name="alerts")
    worker = models.ForeignKey(User, models.PROTECT, null=True, related_name="alerts")
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="alerts")
    kind = models.CharField(max_length=16, choices=Kind)
    message = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["job"], condition=Q(closed_at=None), name="open_alerts")]

    def __str__(self) -> str:
        return self.message

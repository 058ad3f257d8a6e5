from django.conf import settings
from django.db import models
from django.utils import timezone


class EventQuerySet(models.QuerySet["Event"]):
    def about(self, subject_type: str, subject_id: int) -> "EventQuerySet":
        return self.filter(subject_type=subject_type, subject_id=subject_id)

    def sightings(self) -> "EventQuerySet":
        """Those in which a person had a document's pixels or text, its uploader included."""
        return self.filter(models.Q(hour__isnull=False) | models.Q(action="uploaded"))


class Event(models.Model):
    """One thing somebody did. It outlives its subject, so it holds ids and never private text."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    action = models.CharField(max_length=40)
    subject_type = models.CharField(max_length=40)
    subject_id = models.BigIntegerField()
    detail = models.JSONField(default=dict)
    # Set on sightings, so that a day of looking at one document is one row an hour.
    hour = models.DateTimeField(null=True)
    # The latest sighting in that hour. Version 0.1 kept only the first.
    last_at = models.DateTimeField(null=True)
    # As its `Action` was declared.
    is_safe_to_undo = models.BooleanField(default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["subject_type", "subject_id"], name="event_subject")]
        constraints = [
            models.UniqueConstraint(
                fields=["actor", "action", "subject_type", "subject_id", "hour"],
                condition=models.Q(hour__isnull=False),
                name="one_sighting_an_hour",
            )
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.subject_type} {self.subject_id}"

from django.db import models
from django.utils import timezone

from dropturk.accounts.models import User


class Topic(models.TextChoices):
    WORK = "work"
    QUESTION = "question"
    ANSWER = "answer"
    PAUSE = "pause"
    DISPUTES = "disputes"
    BUDGET = "budget"
    JOB_FINISHED = "job_finished"
    TRAINING_FINISHED = "training_finished"
    WITHDRAWN_DATA = "withdrawn_data"
    PAY = "pay"


class NotificationQuerySet(models.QuerySet["Notification"]):
    def visible_to(self, user: User) -> "NotificationQuerySet":
        return self.filter(user=user)

    def unread(self) -> "NotificationQuerySet":
        return self.filter(read_at=None)


class Notification(models.Model):
    """Something that is true for one person now. The row goes when it stops being true."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    topic = models.CharField(max_length=20, choices=Topic)
    # What it is about. The text may change, but only a new key makes it news again.
    key = models.CharField(max_length=60)
    text = models.TextField()
    path = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    is_mailed = models.BooleanField(default=False)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "topic", "key"], name="one_notification")
        ]

    def __str__(self) -> str:
        return self.text


class Mailbox(models.Model):
    """Whether a person wants digests by mail, and when they were last sent one."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    wants_mail = models.BooleanField(default=True)
    mailed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Mailbox of user {self.pk}"

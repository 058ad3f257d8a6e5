import secrets
import uuid
from base64 import b64encode

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.base.encryption import decrypt, encrypt
from dropturk.base.work import Status


class Topic(models.TextChoices):
    IMPORT = "import", "Imports"
    JOB = "job", "Jobs"
    EXPORT = "export", "Exports"
    RUN = "run", "Training runs"
    SCAN = "scan", "Scans"


ROLES_FOR = {
    Topic.IMPORT: (Role.MANAGER, Role.ENGINEER),
    Topic.JOB: (Role.MANAGER,),
    Topic.EXPORT: (Role.ENGINEER,),
    Topic.RUN: (Role.ENGINEER,),
    Topic.SCAN: (Role.SCAN_USER,),
}


def topics_open_to(user: User) -> list[Topic]:
    return [topic for topic, roles in ROLES_FOR.items() if user.has_role(*roles)]


def new_secret() -> str:
    """In the form that Standard Webhooks gives it."""
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def new_encrypted_secret() -> str:
    return encrypt(new_secret())


class AllowedOrigin(models.Model):
    """A scheme, host and port that an admin lets the server send webhooks to."""

    origin = models.CharField(max_length=300, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.origin


class WebhookQuerySet(models.QuerySet["Webhook"]):
    def visible_to(self, user: User) -> "WebhookQuerySet":
        return self.filter(owner=user)

    def in_force(self) -> "WebhookQuerySet":
        """Like a token, one stops when its owner's account is switched off or secured anew."""
        is_allowed = Exists(AllowedOrigin.objects.filter(origin=OuterRef("origin")))
        is_trusted = Q(owner__secured_at=None) | Q(switched_on_at__gt=F("owner__secured_at"))
        return self.filter(is_allowed, is_trusted, is_on=True, owner__is_active=True)

    def with_state(self) -> "WebhookQuerySet":
        """Adds `is_active`, which says whether it is in force."""
        return self.annotate(is_active=Exists(Webhook.objects.in_force().filter(pk=OuterRef("pk"))))


class Webhook(models.Model):
    """An address that hears about what its owner may see."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=1000)
    origin = models.CharField(max_length=300)
    topics = models.JSONField()
    encrypted_secret = models.TextField(default=new_encrypted_secret)
    is_on = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Nothing that happened before this is sent.
    switched_on_at = models.DateTimeField(default=timezone.now)
    # When events were last looked for, and the stage that each job had then, by the job's id.
    checked_at = models.DateTimeField(default=timezone.now)
    job_stages = models.JSONField(default=dict)
    # After a failure, the address is left alone until this time.
    resting_until = models.DateTimeField(default=timezone.now)

    objects = WebhookQuerySet.as_manager()

    def __str__(self) -> str:
        return self.origin

    @property
    def secret(self) -> str | None:
        """None if the site's secret key has changed since it was made."""
        return decrypt(self.encrypted_secret)


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def visible_to(self, user: User) -> "DeliveryQuerySet":
        return self.filter(webhook__owner=user)


class Delivery(models.Model):
    """One event for one webhook, and how sending it has gone."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    # The same in every attempt, so that the receiver can drop a repeat.
    message_id = models.UUIDField(default=uuid.uuid4)
    type = models.CharField(max_length=40)
    subject_id = models.BigIntegerField()
    data = models.JSONField()
    occurred_at = models.DateTimeField()
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    # What came of the last attempt. It never holds the response's body.
    outcome = models.CharField(max_length=100, blank=True)
    # When to try next. Empty once it has arrived or is given up.
    due_at = models.DateTimeField(null=True, default=timezone.now)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["webhook", "type", "subject_id", "occurred_at"],
                name="one_delivery_an_event",
            )
        ]
        indexes = [
            models.Index(
                fields=["webhook", "due_at"], condition=Q(due_at__isnull=False), name="to_deliver"
            )
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"

from django.db import models
from django.utils import timezone

from dropturk.accounts.privacy import Privacy
from dropturk.base.files import generated_name


class Stage(models.TextChoices):
    CANDIDATE = "candidate"
    SHADOW = "shadow"
    CANARY = "canary"
    LIVE = "live"
    RETIRED = "retired"


class OcrModel(models.Model):
    """Something that reads: an engine with its own weights, or with a trained model folder."""

    name = models.CharField(max_length=100, unique=True)
    engine = models.CharField(max_length=20, default="native")
    # The model folder as a zip. Empty means the weights that come with the engine.
    archive = models.FileField(upload_to=generated_name, blank=True)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.CONFIDENTIAL)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.CANDIDATE)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["stage"], condition=models.Q(stage=Stage.LIVE), name="one_live_model"
            )
        ]

    def __str__(self) -> str:
        return self.name

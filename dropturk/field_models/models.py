from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.privacy import Privacy
from dropturk.base.files import generated_name
from dropturk.registry.models import SERVING, Stage


class FieldModel(models.Model):
    """A learned extractor. Where a template has no live one, the rules serve it."""

    name = models.CharField(max_length=100)
    # It serves every version of the template that has this name.
    template_name = models.CharField(max_length=100, db_index=True)
    # The model folder as a zip.
    archive = models.FileField(upload_to=generated_name)
    # The fields on which the rules agreed with its labels. They fill in where it finds no value.
    backed_by_rules = models.JSONField(default=list)
    privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.CONFIDENTIAL)
    has_withdrawn_data = models.BooleanField(default=False)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.CANDIDATE)
    staged_at = models.DateTimeField(default=timezone.now)
    # The share of scans that it serves as the canary.
    percent = models.PositiveSmallIntegerField(default=0)
    # The model that was live before it. None stands for the rules.
    replaced = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # In shadow: the values that it and the serving model found, and those that only one found.
    shadow_values = models.PositiveBigIntegerField(default=0)
    shadow_differing = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["template_name", "stage"],
                condition=Q(stage__in=SERVING),
                name="one_field_model_a_serving_stage",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def fallback(self) -> "FieldModel | None":
        """What a rollback restores: the last live model that learnt nothing withdrawn, if any."""
        passed, model = [self], self.replaced
        while model and model not in passed and model.has_withdrawn_data:
            passed, model = [*passed, model], model.replaced
        return None if model in passed else model

    @property
    def disagreement(self) -> float | None:
        return self.shadow_differing / self.shadow_values if self.shadow_values else None


class ScanTemplate(models.Model):
    """Names the template whose fields new scans get. With no row, they get the four usual ones."""

    template_name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.template_name

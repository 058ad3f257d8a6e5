import math
from functools import cached_property
from typing import Self, TypeVar

import msgspec
from django.db import models
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.base.validators import between
from dropturk.base.work import Work
from dropturk.datasets.models import Crop, Dataset, Document
from dropturk.exports.models import Export
from dropturk.registry.models import OcrModel
from dropturk.training.gate import Result

Row = TypeVar("Row", bound=models.Model)

MOST_MINUTES = 24 * 60
MINUTES = between(0.25, MOST_MINUTES)
# A run that took less than this share of the steps it had use for was cut short by its time.
ENOUGH_STEPS = 0.8


class OnDatasets(models.QuerySet[Row]):
    def visible_to(self, user: User) -> Self:
        """Engineers see those whose data sets they were all given. Crops are asked apart."""
        if not user.has_role(Role.ENGINEER):
            return self.none()
        others = Dataset.objects.exclude(pk__in=Dataset.objects.given_to(user))
        return self.exclude(datasets__in=others)


class Rule(models.Model):
    """Starts a run whenever its data sets have gained enough labels."""

    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    datasets = models.ManyToManyField(Dataset, related_name="+")
    every_labels = models.PositiveIntegerField(validators=between(1, 10**9))
    minutes = models.FloatField(default=10, validators=MINUTES)
    # A model that passes the gate goes to shadow, canary and live by itself, this long apart.
    promotes = models.BooleanField(default=False)
    trial_hours = models.FloatField(default=24, validators=between(0, 24 * 365))
    # As `Run.rereads`, for each of its runs.
    rereads = models.BooleanField(default=False)
    # Why it could not start its last run.
    message = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = OnDatasets.as_manager()

    def __str__(self) -> str:
        return f"Every {self.every_labels:,} new labels"


class Run(Work):
    """One training run, with all that is needed to explain and repeat it."""

    task_name = "dropturk.training.tasks.train"

    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="runs")
    repeat_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    goal = models.CharField(max_length=300, blank=True)
    datasets = models.ManyToManyField(Dataset, related_name="runs")
    parent = models.ForeignKey(OcrModel, models.PROTECT, related_name="+")
    minutes = models.FloatField(default=10, validators=MINUTES)
    seed = models.PositiveIntegerField(default=0, validators=between(0, 2**31 - 1))
    # Confident readings of unlabelled words serve as labels too.
    uses_readings = models.BooleanField(default=False)
    # For labels that were typed in one case, whatever the page says.
    ignores_case = models.BooleanField(default=False)
    # If its model reads the data sets better, it becomes their specialist, and so reads again the
    # words that still wait in their jobs.
    rereads = models.BooleanField(default=False)
    privacy = models.CharField(max_length=12, choices=Privacy)
    # A snapshot can be deleted. Its checksum, and which documents it taught, are kept.
    snapshot = models.ForeignKey(Export, models.SET_NULL, null=True, related_name="+")
    snapshot_sha256 = models.CharField(max_length=64, blank=True)
    documents = models.ManyToManyField(Document, related_name="runs")
    # The trainer's progress lines, and its last line: counts, settings and versions.
    curve = models.JSONField(default=list)
    report = models.JSONField(default=dict)
    model = models.OneToOneField(OcrModel, models.PROTECT, null=True, related_name="run")

    objects = OnDatasets.as_manager()

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def wants_rereading(self) -> bool:
        """A rule's wish ends with the rule."""
        return self.rule.rereads if self.rule else self.rereads

    @property
    def minutes_wanted(self) -> int | None:
        """How long all the steps that it had use for would take, if it fell well short."""
        steps, planned = self.report.get("steps"), self.report.get("plan", {}).get("most_steps")
        if not steps or not planned or steps >= ENOUGH_STEPS * planned:
            return None
        return min(math.ceil(self.minutes * planned / steps), MOST_MINUTES)


class Comparison(Work):
    """Two models on the same held-out labels, and on the general set."""

    task_name = "dropturk.training.tasks.compare"

    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    datasets = models.ManyToManyField(Dataset, related_name="+")
    challenger = models.ForeignKey(OcrModel, models.CASCADE, related_name="comparisons")
    incumbent = models.ForeignKey(OcrModel, models.CASCADE, related_name="+")
    ignores_case = models.BooleanField(default=False)
    # The challenger's run asked for it, and takes over the incumbent's data sets if it is better.
    decides_rereading = models.BooleanField(default=False)
    figures = models.JSONField(null=True)

    objects = OnDatasets.as_manager()

    def __str__(self) -> str:
        return f"{self.challenger} against {self.incumbent}"

    @cached_property
    def result(self) -> Result | None:
        return msgspec.convert(self.figures, Result | None)


class Misreading(models.Model):
    """A crop that one model of a comparison, or both, read wrongly. It goes when its crop does."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="misreadings")
    crop = models.ForeignKey(Crop, models.CASCADE, related_name="+")
    label = models.TextField(blank=True)
    challenger = models.TextField(blank=True)
    incumbent = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Misreading of crop {self.crop_id}"


class Rereading(Work):
    """Brings the words that wait in jobs up to date with the model that now reads them."""

    task_name = "dropturk.training.tasks.reread"

    # The tasks up to this id have been dealt with.
    last_task = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Rereading {self.pk}"

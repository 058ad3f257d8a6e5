from functools import cached_property

import msgspec
from django.db import models

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.base.validators import between
from dropturk.base.work import Work
from dropturk.datasets.models import Dataset, Document
from dropturk.field_models.models import FieldModel
from dropturk.fields.gate import Result
from dropturk.jobs.models import Template
from dropturk.training.models import OnDatasets


class FieldRun(Work):
    """One training run of a field model, with what is needed to explain it."""

    task_name = "dropturk.fields.tasks.learn"

    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    template = models.ForeignKey(Template, models.PROTECT, related_name="+")
    goal = models.CharField(max_length=300, blank=True)
    datasets = models.ManyToManyField(Dataset, related_name="field_runs")
    seed = models.PositiveIntegerField(default=0, validators=between(0, 2**31 - 1))
    privacy = models.CharField(max_length=12, choices=Privacy)
    # Of the words and values that it learnt from. Runs that share it and the seed end alike.
    data_sha256 = models.CharField(max_length=64, blank=True)
    documents = models.ManyToManyField(Document, related_name="field_runs")
    # The trainer's progress lines, and its last line: counts, versions and scores.
    curve = models.JSONField(default=list)
    report = models.JSONField(default=dict)
    model = models.OneToOneField(FieldModel, models.PROTECT, null=True, related_name="run")

    objects = OnDatasets.as_manager()

    def __str__(self) -> str:
        return f"Field run {self.pk}"


class FieldComparison(Work):
    """A run's model and the live one on the held-out pages of the run's data sets."""

    task_name = "dropturk.fields.tasks.compare"

    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    run = models.ForeignKey(FieldRun, models.CASCADE, related_name="comparisons")
    # None stands for the rules.
    incumbent = models.ForeignKey(FieldModel, models.CASCADE, null=True, related_name="+")
    # Counts alone. No text is kept.
    figures = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"{self.run} against {self.incumbent or 'the rules'}"

    @cached_property
    def result(self) -> Result | None:
        return msgspec.convert(self.figures, Result | None)

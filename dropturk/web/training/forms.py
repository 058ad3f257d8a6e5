from collections import Counter
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Count

from dropturk.accounts.models import User
from dropturk.datasets.models import Dataset, Label, Split
from dropturk.registry.models import OcrModel
from dropturk.training.actions import default_parent
from dropturk.training.gate import LEAST_WORDS
from dropturk.training.labels import with_text
from dropturk.training.models import Rule, Run
from dropturk.web.forms import described, number_field, offer


class DatasetsForm(forms.Form):
    """Chooses among the data sets that a person was given. An only one is ticked for them."""

    datasets = forms.ModelMultipleChoiceField(
        Dataset.objects.none(),
        label="Data sets",
        widget=forms.CheckboxSelectMultiple,
        help_text=f"The gate needs {LEAST_WORDS} held-out words to judge a model.",
        error_messages={"required": "Tick at least one data set."},
    )

    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(**options)
        self.user = user
        self.given = Dataset.objects.given_to(user).order_by("name")
        offer(self, "datasets", self.given)
        self.fields["datasets"].label_from_instance = self.with_counts  # type: ignore[attr-defined]
        if len(self.given) == 1:
            self.initial["datasets"] = list(self.given)

    @cached_property
    def counts(self) -> Counter[tuple[int, str]]:
        """The labels that this person may use, by data set and split."""
        labels = with_text(Label.objects.visible_to(self.user)).filter(crop__is_spare=False)
        rows = labels.values_list("crop__document__dataset", "crop__split").annotate(Count("pk"))
        return Counter({(dataset, split): count for dataset, split, count in rows})

    def with_counts(self, dataset: Dataset) -> str:
        train, test = (self.counts[dataset.pk, split] for split in (Split.TRAIN, Split.TEST))
        if not train + test:
            return described(dataset, "no labels that you may see")
        return described(dataset, f"{train:,} labels to learn from, {test:,} held out")


class TimedForm(DatasetsForm):
    minutes = number_field(
        Run,
        "minutes",
        help_text="The time to train for. Ten minutes suit a few thousand labels on two cores.",
    )
    rereads = forms.BooleanField(
        label="Have the new model re-read the words still waiting in jobs",
        required=False,
        help_text="If it reads the held-out words better, it becomes the specialist of these data "
        "sets. Fewer words then need a second person.",
    )


class RunForm(TimedForm):
    goal = forms.CharField(
        max_length=300, required=False, help_text="What you hope this run shows, for the notebook."
    )
    parent = forms.ModelChoiceField(
        OcrModel.objects.filter(engine="native", has_withdrawn_data=False).order_by("-pk"),
        label="Start from",
        initial=default_parent,
        empty_label=None,
    )
    seed = number_field(Run, "seed")
    ignores_case = forms.NullBooleanField(
        label="Ignore case",
        required=False,
        widget=forms.Select(
            choices=[("", "If the labels are all in one case"), ("true", "Yes"), ("false", "No")]
        ),
        help_text="Labels typed all in capitals would teach the model to read everything so.",
    )
    uses_readings = forms.BooleanField(
        label="Also learn from confident readings of words that nobody has labelled", required=False
    )


class RuleForm(TimedForm):
    field_order = ["datasets", "minutes", "every_labels"]

    every_labels = number_field(Rule, "every_labels", label="New labels between runs", initial=2000)
    promotes = forms.BooleanField(
        label="Promote automatically",
        required=False,
        help_text="A model that passes the gate reads in shadow, then 10% of the scans, then all.",
    )
    trial_hours = number_field(Rule, "trial_hours", label="Hours at each stage")

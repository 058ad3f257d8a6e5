from typing import Any

from django import forms
from django.template.loader import render_to_string

from dropturk.accounts.models import Pool, User
from dropturk.datasets.models import Dataset
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.models import Template
from dropturk.jobs.stats.workforces import Workforce, workforces

ALONE = "me"


def key_of(option: Workforce) -> str:
    return str(option.pool.pk) if option.pool else ALONE


class NewJobForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Annotators see this name.")
    template = forms.ModelChoiceField(Template.objects.order_by("pk"), empty_label=None)
    workforce = forms.ChoiceField(widget=forms.RadioSelect)
    overlap = forms.IntegerField(label="Answers for each word", min_value=1, max_value=9, initial=3)

    def __init__(self, manager: User, dataset: Dataset, **options: Any) -> None:
        super().__init__(**options)
        everyone = workforces(manager, dataset)
        self.barred = [option for option in everyone if option.barred_because]
        self.allowed = {key_of(o): o for o in everyone if not o.barred_because}
        proposed = next(iter(self.allowed), None)
        self.fields["workforce"].choices = [  # type: ignore[attr-defined]
            (key, render_to_string("jobs/workforce.html", {"o": o, "proposed": key == proposed}))
            for key, o in self.allowed.items()
        ]
        self.initial = {
            "name": dataset.name,
            "template": word_transcription(),
            "workforce": proposed,
        }

    def clean_workforce(self) -> Pool | None:
        return self.allowed[self.cleaned_data["workforce"]].pool

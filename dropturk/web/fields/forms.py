from typing import Any

from django import forms

from dropturk.accounts.models import Role, User
from dropturk.datasets.models import Dataset, Split
from dropturk.fields import examples
from dropturk.fields.models import FieldRun
from dropturk.jobs.models import Template
from dropturk.registry.models import Stage
from dropturk.web.forms import number_field, offer


class RunForm(forms.Form):
    datasets = forms.ModelMultipleChoiceField(
        Dataset.objects.none(),
        label="Data sets",
        widget=forms.CheckboxSelectMultiple,
        help_text="It learns from their training pages, and is scored on their held-out ones.",
    )
    goal = forms.CharField(max_length=300, required=False, help_text="What you are trying out.")
    seed = number_field(FieldRun, "seed", required=True)

    def __init__(self, user: User, template: Template, **options: Any) -> None:
        super().__init__(**options)
        given = Dataset.objects.given_to(user)
        pages = examples.labelled(user, template, given).filter(split=Split.TRAIN)
        labelled = given.filter(pk__in=pages.order_by().values("document__dataset"))
        offer(self, "datasets", labelled.order_by("name"))
        self.initial["datasets"] = list(labelled)


class PromotionForm(forms.Form):
    stage = forms.ChoiceField(choices=Stage.choices)
    percent = forms.IntegerField(required=False)
    override = forms.BooleanField(required=False)


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Labels",
        help_text="A Label Studio JSON export, or a file as ocr-bridge learn-fields takes it. "
        "The pages must be in the data set already.",
    )
    as_gold = forms.BooleanField(label="Use them as gold, to test workers", required=False)

    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(**options)
        if not user.has_role(Role.MANAGER):
            del self.fields["as_gold"]

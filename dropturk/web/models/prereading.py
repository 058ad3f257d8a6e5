"""Which models read each data set's words before people do."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dropturk.accounts.models import Role
from dropturk.datasets.models import Dataset
from dropturk.predictions import actions
from dropturk.predictions.models import Prereading
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals

IN_SERVICE = OcrModel.objects.exclude(stage=Stage.RETIRED).order_by("-pk")


class PrereadingForm(forms.Form):
    first = forms.ModelChoiceField(
        IN_SERVICE.outside(),
        label="Reads first",
        required=False,
        help_text="Its reading is the one that jobs suggest, and it votes.",
    )
    second = forms.ModelChoiceField(
        IN_SERVICE,
        label="Second vote",
        required=False,
        empty_label="None",
        help_text="Nobody is shown its reading. Choose a model unrelated to the first.",
    )

    def __init__(self, ours: OcrModel, **options: Any) -> None:
        super().__init__(**options)
        self.fields["first"].empty_label = f"{ours}, which finds the words"  # type: ignore[attr-defined]


@requires(Role.ENGINEER)
def index(request: Request) -> HttpResponse:
    given = Dataset.objects.given_to(request.user).order_by("name")
    datasets = given.select_related("model", "prereading__first", "prereading__second")
    return render(request, "models/prereadings.html", {"datasets": datasets, "live": live_model()})


@requires(Role.ENGINEER)
def detail(request: Request, dataset: int) -> HttpResponse:
    found = get_object_or_404(Dataset.objects.given_to(request.user), pk=dataset)
    plan = Prereading.objects.filter(dataset=found).select_related("first", "second").first()
    initial = {"first": plan.first, "second": plan.second} if plan else {}
    form = PrereadingForm(found.model or live_model(), initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            actions.choose_models(request.user, found, **form.cleaned_data)
            return redirect("models:prereading", dataset)
    context = {"dataset": found, "plan": plan, "form": form}
    return render(request, "models/prereading.html", context)

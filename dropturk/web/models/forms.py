from django import forms

from dropturk.accounts.privacy import Privacy
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.web.training.forms import DatasetsForm

NEWEST_FIRST = OcrModel.objects.order_by("-pk")


def newest_challenger() -> OcrModel | None:
    return NEWEST_FIRST.exclude(stage=Stage.LIVE).first()


class ComparisonForm(DatasetsForm):
    challenger = forms.ModelChoiceField(
        NEWEST_FIRST, label="Model", initial=newest_challenger, empty_label=None
    )
    incumbent = forms.ModelChoiceField(
        NEWEST_FIRST, label="Against", initial=live_model, empty_label=None
    )

    field_order = ["challenger", "incumbent"]


class PromotionForm(forms.Form):
    stage = forms.ChoiceField(choices=Stage)
    percent = forms.IntegerField(required=False)
    override = forms.BooleanField(required=False)


class UploadForm(forms.Form):
    name = forms.CharField(max_length=100)
    file = forms.FileField(
        label="Model folder, as a zip",
        help_text="One that was downloaded from DropTurk, or that ocr-bridge train wrote.",
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )
    privacy = forms.ChoiceField(
        label="Privacy class of its data",
        choices=Privacy,
        initial=Privacy.CONFIDENTIAL,
        help_text="A downloaded folder keeps its own class if that is stricter.",
    )

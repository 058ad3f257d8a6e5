from typing import Any

from django import forms
from django.http import QueryDict

from dropturk.accounts.models import Pool
from dropturk.base.validators import LARGEST_ID
from dropturk.registry.models import OcrModel
from dropturk.scans import field_values
from dropturk.scans.donating import CONSENT
from dropturk.scans.models import Scan, ScanQuerySet
from dropturk.scans.results import RESULTS
from dropturk.training.rollout import models_on_offer
from dropturk.web.forms import FilesField, offer


class UploadForm(forms.Form):
    uploads = FilesField(
        label="Scans or photos", help_text="JPEG, PNG, WebP, HEIC, TIFF or PDF, or zips of them."
    )
    model = forms.ModelChoiceField(
        OcrModel.objects.none(),
        label="Read with",
        required=False,
        empty_label="The live model",
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        models = models_on_offer()
        offer(self, "model", models)
        if not models.exists():
            del self.fields["model"]


class CorrectionForm(forms.Form):
    position = forms.IntegerField()
    text = forms.CharField(required=False)
    restore = forms.BooleanField(required=False)


class DownloadForm(forms.Form):
    """With no scan ticked, it stands for all of the batch, or all that the person has."""

    format = forms.ChoiceField(choices=[(key, key) for key in RESULTS], required=False)
    batch = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    scan = forms.ModelMultipleChoiceField(Scan.objects.none(), required=False)

    def __init__(self, data: QueryDict, scans: ScanQuerySet) -> None:
        super().__init__(data)
        offer(self, "scan", scans)


class FindAgainForm(forms.Form):
    """With no template, it stands for the four usual fields."""

    template = forms.ModelChoiceField(field_values.templates(), required=False)


class SearchForm(forms.Form):
    q = forms.CharField(required=False)
    before = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


class ConsentForm(forms.Form):
    consent = forms.BooleanField(label=CONSENT)


class ProgrammeForm(forms.Form):
    pool = forms.ModelChoiceField(
        Pool.objects.filter(is_outside=False),
        empty_label=None,
        help_text="Only its members who have signed the current NDA get the words.",
    )

from typing import Any

from django import forms

from dropturk.accounts.models import Pool
from dropturk.registry.models import OcrModel, Stage
from dropturk.scans.donating import CONSENT
from dropturk.web.forms import FilesField


class UploadForm(forms.Form):
    uploads = FilesField(label="Scans or photos", help_text="JPEG, PNG, WebP, HEIC, TIFF or PDF.")
    model = forms.ModelChoiceField(
        OcrModel.objects.exclude(stage__in=[Stage.LIVE, Stage.RETIRED]),
        label="Read with",
        required=False,
        empty_label="The live model",
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if not self.fields["model"].queryset.exists():  # type: ignore[attr-defined]
            del self.fields["model"]


class CorrectionForm(forms.Form):
    position = forms.IntegerField()
    text = forms.CharField(required=False)


class SearchForm(forms.Form):
    q = forms.CharField(required=False)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


class ConsentForm(forms.Form):
    consent = forms.BooleanField(label=CONSENT)


class ProgrammeForm(forms.Form):
    pool = forms.ModelChoiceField(
        Pool.objects.filter(is_outside=False),
        empty_label=None,
        help_text="Only its members who have signed the current NDA get the words.",
    )

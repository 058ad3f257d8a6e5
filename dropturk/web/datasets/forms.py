from typing import Any

from django import forms

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import BROWSING_ROLES, Document, Unit
from dropturk.web.forms import FilesField, described, offer

PRIVACY_CHOICES = [
    (Privacy.CONFIDENTIAL, described("Confidential", "only for those who have signed the NDA")),
    (Privacy.INTERNAL, described("Internal", "for the members of your pools")),
    (Privacy.PUBLIC, described("Public", "for any workforce, marketplaces included")),
]


def privacy_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Privacy class",
        choices=PRIVACY_CHOICES,
        initial=Privacy.CONFIDENTIAL,
        widget=forms.RadioSelect,
        help_text="While you work on it, you can see and label your own uploads without the NDA.",
    )


def unit_field(required: bool) -> forms.ChoiceField:
    choices = [
        (Unit.WORDS, described("Words", "quickest to type and to check, for forms and receipts")),
        (Unit.LINES, described("Lines", "better for running text and handwriting")),
    ]
    return forms.ChoiceField(
        label="Cut pages into",
        choices=choices,
        initial=Unit.WORDS,
        widget=forms.RadioSelect,
        required=required,
    )


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    privacy = privacy_field()
    unit = unit_field(required=False)

    def clean_unit(self) -> str:
        return self.cleaned_data["unit"] or Unit.WORDS


class UnitForm(forms.Form):
    unit = unit_field(required=True)


class UploadForm(forms.Form):
    uploads = FilesField(
        label="Files", help_text="JPEG, PNG, WebP, HEIC, TIFF, PDF, InkML, or a zip of them."
    )
    kind = forms.ChoiceField(
        label="What the files hold",
        choices=[
            (Document.Kind.PAGES, "Whole pages"),
            (Document.Kind.CROPS, "Ready-cut words or lines"),
            (Document.Kind.GROUPED_CROPS, "Ready-cut words, in a folder for each writer"),
        ],
    )


class ReclassifyForm(forms.Form):
    privacy = privacy_field()
    reason = forms.CharField(
        required=False,
        max_length=500,
        help_text="Only an admin can make it less strict, and must say why.",
    )


class StaffForm(forms.Form):
    staff = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label="Managers and engineers",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They see confidential documents only after signing the NDA.",
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        offer(self, "staff", User.objects.with_role(*BROWSING_ROLES).order_by("name"))


class ExpiryForm(forms.Form):
    expires_at = forms.DateTimeField(
        label="Remove everything on",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
        help_text="Its files, words, answers and exports go for good. Leave empty to keep them.",
    )

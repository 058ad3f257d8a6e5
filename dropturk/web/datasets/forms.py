from typing import Any

from django import forms

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import BROWSING_ROLES, Document
from dropturk.web.forms import FilesField

PRIVACY_CHOICES = [
    (Privacy.CONFIDENTIAL, "Confidential: only pool members who have signed the NDA"),
    (Privacy.INTERNAL, "Internal: members of the pools you give it to"),
    (Privacy.PUBLIC, "Public: any workforce, marketplaces included"),
]


def privacy_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Privacy class",
        choices=PRIVACY_CHOICES,
        initial=Privacy.CONFIDENTIAL,
        widget=forms.RadioSelect,
        help_text="You can always see and label the files you upload yourself.",
    )


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    privacy = privacy_field()


class UploadForm(forms.Form):
    uploads = FilesField(
        label="Files", help_text="JPEG, PNG, WebP, HEIC, TIFF, PDF, or a zip of them."
    )
    kind = forms.ChoiceField(
        label="They hold",
        choices=[
            (Document.Kind.PAGES, "Whole pages"),
            (Document.Kind.CROPS, "Ready-cut words or lines"),
            (Document.Kind.GROUPED_CROPS, "Ready-cut words, in a folder for each writer"),
        ],
    )


class ReclassifyForm(forms.Form):
    privacy = privacy_field()
    reason = forms.CharField(
        required=False, max_length=500, help_text="Loosening takes an admin and a reason."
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
        people = User.objects.people().order_by("name")
        eligible = [person.pk for person in people if person.has_role(*BROWSING_ROLES)]
        self.fields["staff"].queryset = people.filter(pk__in=eligible)  # type: ignore[attr-defined]


class ExpiryForm(forms.Form):
    expires_at = forms.DateTimeField(
        label="Remove everything on",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
        help_text="Its files, words, answers and exports go for good. Leave empty to keep them.",
    )

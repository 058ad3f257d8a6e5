from typing import Any

from django import forms
from django.db.models import QuerySet

from dropturk.jobs.models import Job, PayEntry
from dropturk.web.forms import day_field, offer


class LastDayForm(forms.Form):
    last_day = day_field("Work up to and including")


class AdjustmentForm(forms.Form):
    job: forms.Field = forms.ModelChoiceField(
        None, empty_label=None, help_text="It counts towards this job's cost and budget."
    )
    reason = forms.ChoiceField(
        label="Kind",
        choices=[(reason.value, reason.label) for reason in PayEntry.ADJUSTMENTS],
        initial=PayEntry.Reason.BONUS,
        widget=forms.RadioSelect,
    )
    amount = forms.DecimalField(
        max_digits=12, decimal_places=2, help_text="A correction may be negative."
    )
    note = forms.CharField(
        label="What it is for", max_length=200, help_text="They read this on their statement."
    )

    def __init__(self, jobs: QuerySet[Job], **options: Any) -> None:
        super().__init__(**options)
        offer(self, "job", jobs.order_by("-pk"))

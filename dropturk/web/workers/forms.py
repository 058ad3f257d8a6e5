from datetime import date, timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet

from dropturk.jobs.models import Job
from dropturk.web.forms import day_field, offer
from dropturk.web.workers.table import DEFAULT_ORDER, ORDERS


class PeriodForm(forms.Form):
    job: forms.Field = forms.ModelChoiceField(None, required=False, empty_label="All my jobs")
    first = day_field("From")
    last = day_field("To")
    order = forms.ChoiceField(
        choices=[(order, order) for order in ORDERS], required=False, widget=forms.HiddenInput
    )

    def __init__(self, jobs: QuerySet[Job], data: Any) -> None:
        super().__init__(data)
        offer(self, "job", jobs.order_by("-pk"))

    def clean_order(self) -> str:
        return self.cleaned_data["order"] or DEFAULT_ORDER

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", "The period ends before it begins.")


def usual_periods(today: date) -> dict[str, tuple[str, str]]:
    """The first and last day of each, as the form takes them."""
    monday, first = today - timedelta(days=today.weekday()), today.replace(day=1)
    month_end = first - timedelta(days=1)
    periods = {
        "Today": (today, today),
        "This week": (monday, today),
        "Last week": (monday - timedelta(days=7), monday - timedelta(days=1)),
        "This month": (first, today),
        "Last month": (month_end.replace(day=1), month_end),
    }
    named = {name: (start.isoformat(), end.isoformat()) for name, (start, end) in periods.items()}
    return {"All time": ("", ""), **named}

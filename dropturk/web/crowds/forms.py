from decimal import ROUND_UP, Decimal
from math import ceil
from typing import Any

from django import forms
from django.conf import settings

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.marketplaces.actions import LONGEST_REASON
from dropturk.marketplaces.models import Campaign
from dropturk.marketplaces.services.interface import Service
from dropturk.web.forms import number_field
from dropturk.web.jobs.forms import budget_field

# What is proposed: by kind of task, a batch's size and the seconds that each task takes.
BATCHES = {
    "transcribe": (100, 4),
    "verify": (240, 2),
    "classify": (200, 2),
    "page": (1, 900),
    "fields": (5, 90),
}
HOURLY_PAY = 12


class LaunchForm(forms.Form):
    title = forms.CharField(max_length=128, help_text="Anyone may read this and the description.")
    description = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 3}))
    size = number_field(Campaign, "size", label="Answers in a batch")
    minutes = number_field(
        Campaign,
        "minutes",
        label="Minutes that a batch takes",
        help_text="Include reading the instructions. "
        "The time limit is three times this, plus ten minutes.",
    )
    reward = number_field(Campaign, "reward", label=f"Pay for a batch ({settings.CURRENCY})")
    budget = budget_field(
        "For the whole job, fees included. No more batches are offered than it pays for."
    )
    starts_an_hour = number_field(
        Campaign,
        "starts_an_hour",
        label="Most batches begun in an hour from one network",
        help_text="Raise it for a vendor whose whole office shares an address.",
    )

    def __init__(self, job: Job, service: Service, **options: Any) -> None:
        super().__init__(**options)
        size, seconds = BATCHES[job.template.kind]
        size = max(1, min(size, job.progress.open))
        minutes = ceil(size * seconds / 60) + 1
        reward = (Decimal(HOURLY_PAY) * minutes / 60).quantize(Decimal("0.01"), ROUND_UP)
        self.initial = {
            "title": "Read words from scanned documents",
            "description": f"{KINDS[job.template.kind].summary} You need a keyboard.",
            "size": size,
            "minutes": minutes,
            "reward": reward if service.is_marketplace else 0,
            "budget": job.budget,
        }
        if service.is_marketplace:
            del self.fields["starts_an_hour"]
            self.fields["budget"].required = True


class RejectionForm(forms.Form):
    reason = forms.CharField(
        label="Why",
        max_length=LONGEST_REASON,
        widget=forms.Textarea({"rows": 3}),
        help_text="A marketplace shows this to the worker, and a rejection harms their record.",
    )

    def __init__(self, service: Service, **options: Any) -> None:
        super().__init__(**options)
        if service.shortest_reason > 1:
            least = f" {service.label} asks for {service.shortest_reason} characters or more."
            self.fields["reason"].help_text += least

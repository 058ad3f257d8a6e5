from decimal import ROUND_UP, Decimal
from math import ceil
from typing import Any

from django import forms
from django.conf import settings

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.marketplaces.actions import LONGEST_REASON
from dropturk.marketplaces.services.interface import Service

# What is proposed: by kind of task, a batch's size and the seconds that each task takes.
BATCHES = {"transcribe": (100, 4), "verify": (240, 2), "classify": (200, 2), "page": (1, 900)}
HOURLY_PAY = 12


class LaunchForm(forms.Form):
    title = forms.CharField(max_length=128, help_text="Anyone may read this and the description.")
    description = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 3}))
    size = forms.IntegerField(label="Answers in a batch", min_value=1, max_value=2000)
    minutes = forms.IntegerField(
        label="Minutes that a batch takes",
        min_value=1,
        max_value=240,
        help_text="Include reading the instructions. People get three times this, and ten more.",
    )
    reward = forms.DecimalField(
        label=f"Pay for a batch ({settings.CURRENCY})", min_value=0, max_digits=5, decimal_places=2
    )
    budget = forms.DecimalField(
        label=f"Budget cap ({settings.CURRENCY})",
        required=False,
        min_value=0,
        max_digits=12,
        decimal_places=2,
        help_text="For the whole job, fees included. No more batches are offered than it pays for.",
    )
    starts_an_hour = forms.IntegerField(
        label="Most batches begun in an hour from one network",
        min_value=1,
        max_value=100_000,
        initial=120,
        help_text="Raise it for a vendor whose whole office shares an address.",
    )

    def __init__(self, job: Job, service: Service, **options: Any) -> None:
        super().__init__(**options)
        size, seconds = BATCHES.get(job.template.kind, BATCHES["transcribe"])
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

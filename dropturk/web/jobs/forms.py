from functools import cached_property
from typing import Any

from django import forms
from django.conf import settings
from django.template.loader import render_to_string

from dropturk.accounts.models import Pool, User
from dropturk.datasets.actions import routing_barrier
from dropturk.datasets.models import Dataset
from dropturk.jobs.actions import count_new_words
from dropturk.jobs.actions.templating import templates_on_offer
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.models import Job
from dropturk.jobs.models.jobs import HIGHEST_TARGET, LOWEST_TARGET
from dropturk.jobs.reports.workforces import WorkforceOption, workforces
from dropturk.marketplaces.crowds import prepare_pools
from dropturk.web.forms import number_field, offer

ALONE = "me"


def key_of(option: WorkforceOption) -> str:
    return str(option.pool.pk) if option.pool else ALONE


def budget_field(help_text: str) -> forms.Field:
    label = f"Budget cap ({settings.CURRENCY})"
    return number_field(Job, "budget", label=label, help_text=help_text)


class SteeringForm(forms.Form):
    """What can still change once a job runs."""

    priority = number_field(
        Job,
        "priority",
        required=True,
        help_text="Annotators are offered the job with the highest number first.",
    )
    budget = budget_field("No more work is handed out than this pays for.")


class WorkforceForm(forms.Form):
    pool: forms.Field = forms.ModelChoiceField(
        None, help_text="It takes over what is left. The answers so far still count."
    )

    def __init__(self, manager: User, job: Job, **options: Any) -> None:
        super().__init__(**options)
        others = Pool.objects.filter(is_outside=False).exclude(pk=job.pool_id or 0)
        is_fixed = job.is_outside or job.ended_at or routing_barrier(manager, job.dataset)
        self.has_choice = not is_fixed and others.exists()
        offer(self, "pool", others.order_by("name"))


class NewJobForm(SteeringForm):
    name = forms.CharField(max_length=100, help_text="Annotators see this name.")
    template: forms.Field = forms.ModelChoiceField(
        None, empty_label=None, help_text="What people are asked to do, and their instructions."
    )
    workforce = forms.ChoiceField(widget=forms.RadioSelect)
    asking = forms.ChoiceField(
        label="How many people see each {crop}",
        choices={"target": "As many as a target accuracy needs", "fixed": "A fixed number"},
        initial="target",
        widget=forms.RadioSelect,
    )
    target = forms.FloatField(
        label="Target accuracy (%)",
        min_value=round(100 * LOWEST_TARGET),
        max_value=round(100 * HIGHEST_TARGET, 2),
        initial=99,
        help_text="A doubtful {crop} goes to more people, and to you if they cannot agree.  "
        "A whole page of words always goes to one person.",
    )
    overlap = number_field(
        Job, "overlap", label="Answers for each {crop}", required=True, initial=3
    )
    lets_model_pass = forms.BooleanField(
        label="Let very confident {crop}s through",
        required=False,
        help_text="Once the model has proved that it meets the target on such {crop}s, they are "
        "marked as model-labelled. People still check a random sample.",
    )
    doubtful_first = forms.BooleanField(
        label="Ask about the most doubtful {crop}s first",
        required=False,
        help_text="Those that the model is least sure of teach it most.",
    )
    limit = forms.IntegerField(
        label="Most {crop}s to ask about", required=False, min_value=1, max_value=10**9
    )
    qualification = number_field(
        Job,
        "qualification",
        label="Practice questions",
        required=False,
        help_text="Each worker first answers this many gold {crop}s, with feedback.",
    )
    pauses_workers = forms.BooleanField(
        label="Pause workers who type junk, flag everything or rush",
        required=False,
        initial=True,
        help_text="You get an alert either way, and can undo a pause.",
    )

    def __init__(self, manager: User, dataset: Dataset, **options: Any) -> None:
        super().__init__(**options)
        for field in self.fields.values():
            field.label = field.label and field.label.format(crop=dataset.noun)
            field.help_text = field.help_text.format(crop=dataset.noun)
        off = prepare_pools()
        everyone = [o for o in workforces(manager, dataset) if not (o.pool and o.pool.pk in off)]
        self.barred = [option for option in everyone if option.barred_because]
        self.allowed = {key_of(o): o for o in everyone if not o.barred_because}
        proposed = next(iter(self.allowed), None)
        cards = [
            (key, render_to_string("jobs/_workforce.html", {"o": o, "proposed": key == proposed}))
            for key, o in self.allowed.items()
        ]
        offer(self, "workforce", cards)
        templates = templates_on_offer()
        offer(self, "template", templates)
        self.initial = {"name": dataset.name, "template": templates.first(), "workforce": proposed}
        self.initial |= options.get("initial", {})
        self.draft = Job(dataset=dataset, owner=manager, pool=everyone[0].pool)

    @cached_property
    def unasked(self) -> int:
        self.draft.template = word_transcription()
        return count_new_words(self.draft)

    def settings(self) -> dict[str, Any]:
        """The arguments of `create_job`."""
        chosen = dict(self.cleaned_data)
        chosen["pool"] = self.allowed[chosen.pop("workforce")].pool
        chosen["target"] /= 100
        chosen["qualification"] = chosen["qualification"] or 0
        if chosen.pop("asking") == "target":
            chosen["overlap"] = None
        return chosen

"""Starting and steering jobs."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.datasets.models import Dataset
from dropturk.jobs import actions
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, Job
from dropturk.jobs.stats.progress import has_new_words
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import given_or_404
from dropturk.web.forms import posted, refusals
from dropturk.web.jobs.forms import NewJobForm, SteeringForm
from dropturk.web.jobs.pages import job_or_404, render_tab
from dropturk.web.redirects import go_back


@requires(Role.MANAGER)
def choose_dataset(request: Request) -> HttpResponse:
    datasets = Dataset.objects.given_to(request.user).order_by("name")
    if len(datasets) == 1:
        return redirect("jobs:new", datasets[0].pk)
    return render(request, "jobs/choose_dataset.html", {"datasets": datasets})


@requires(Role.MANAGER)
def new(request: Request, dataset: int) -> HttpResponse:
    data = given_or_404(request, dataset)
    form = NewJobForm(request.user, data, **posted(request))
    if form.is_valid():
        with refusals(form):
            job = actions.create_job(request.user, data, **form.settings())
            if job.pool and hasattr(job.pool, "crowd"):
                return redirect("crowds:campaign", job.pk)
            messages.success(request, "The job has started.")
            return redirect("jobs:detail", job.pk)
    return render(request, "jobs/new.html", {"form": form, "dataset": data})


@requires(Role.MANAGER)
def settings(request: Request, job: int) -> HttpResponse:
    found = job_or_404(request, job)
    initial = {"priority": found.priority, "budget": found.budget}
    form = SteeringForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            actions.steer_job(request.user, found, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("jobs:detail", job)
    return render_tab(request, "jobs/settings.html", found, form=form)


@requires(Role.MANAGER)
def new_words(request: Request, job: int) -> HttpResponse:
    """Add them, or offer to. With `?latest`, they are counted only if a recent import has some."""
    found = job_or_404(request, job)
    unit = KINDS[found.template.kind].unit
    if request.method == "POST":
        added = actions.add_new_words(request.user, found)
        messages.success(request, f"Added {added:,} {unit}{pluralize(added)}.")
        return redirect("jobs:detail", job)
    is_worth_counting = "latest" not in request.GET or has_new_words(found)
    count = actions.count_new_words(found) if is_worth_counting else 0
    return render(request, "jobs/_new_words.html", {"job": found, "count": count, "unit": unit})


@require_POST
@requires(Role.MANAGER)
def pause(request: Request, job: int) -> HttpResponse:
    actions.pause_job(request.user, job_or_404(request, job))
    return go_back(request, "jobs:detail", job)


@require_POST
@requires(Role.MANAGER)
def resume(request: Request, job: int) -> HttpResponse:
    actions.resume_job(request.user, job_or_404(request, job))
    return go_back(request, "jobs:detail", job)


@require_POST
@requires(Role.MANAGER)
def dismiss(request: Request, alert: int) -> HttpResponse:
    alerts = Alert.objects.filter(job__in=Job.objects.visible_to(request.user))
    actions.dismiss_alert(request.user, get_object_or_404(alerts, pk=alert))
    return go_back(request, "jobs:overview")

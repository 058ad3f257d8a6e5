"""Starting and steering jobs."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Dataset
from dropturk.jobs import actions
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Alert, Job
from dropturk.jobs.reports.progress import has_new_words
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import given_or_404
from dropturk.web.forms import posted, refusals
from dropturk.web.jobs.forms import NewJobForm, SteeringForm, WorkforceForm
from dropturk.web.jobs.pages import job_or_404, render_tab
from dropturk.web.redirects import go_back
from dropturk.workflows.ending import end_job


@requires(Role.MANAGER)
def choose_dataset(request: Request) -> HttpResponse:
    datasets = Dataset.objects.given_to(request.user).order_by("name")
    if len(datasets) == 1:
        return redirect("jobs:new", datasets[0].pk)
    return render(request, "jobs/choose_dataset.html", {"datasets": datasets})


@requires(Role.MANAGER)
def new(request: Request, dataset: int) -> HttpResponse:
    data = given_or_404(request, dataset)
    chosen = {"template": request.GET["template"]} if "template" in request.GET else {}
    form = NewJobForm(request.user, data, initial=chosen, **posted(request))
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
    workforce_form = WorkforceForm(request.user, found)
    left = counted(found, found.progress.tasks - found.progress.done)
    return render_tab(
        request,
        "jobs/settings.html",
        found,
        form=form,
        workforce_form=workforce_form if workforce_form.has_choice else None,
        undeletable=actions.why_not_deletable(found),
        end_question=f"End this job for good, and free {left}? Its labels and pay stay.",
        delete_question=f"Delete this job for good? That frees {left}, and erases no label.",
    )


def counted(job: Job, count: int) -> str:
    return f"{count:,} {KINDS[job.template.kind].unit}{pluralize(count)}"


@require_POST
@requires(Role.MANAGER)
def change_workforce(request: Request, job: int) -> HttpResponse:
    found = job_or_404(request, job)
    form = WorkforceForm(request.user, found, data=request.POST)
    if not form.is_valid():
        raise Refused("That pool cannot take this job over.")
    actions.change_workforce(request.user, found, form.cleaned_data["pool"])
    messages.success(request, f"{found.pool} works on this job now.")
    return redirect("jobs:detail", job)


@require_POST
@requires(Role.MANAGER)
def end(request: Request, job: int) -> HttpResponse:
    found = job_or_404(request, job)
    freed = end_job(request.user, found)
    messages.success(request, f"The job has ended, which freed {counted(found, freed)}.")
    return redirect("jobs:detail", job)


@require_POST
@requires(Role.MANAGER)
def archive(request: Request, job: int) -> HttpResponse:
    is_archived = bool(request.POST.get("is_archived"))
    actions.archive_job(request.user, job_or_404(request, job), is_archived)
    messages.success(request, f"The job is {'now' if is_archived else 'no longer'} archived.")
    return redirect("jobs:list")


@require_POST
@requires(Role.MANAGER)
def delete(request: Request, job: int) -> HttpResponse:
    actions.delete_job(request.user, job_or_404(request, job))
    messages.success(request, "The job is deleted.")
    return redirect("jobs:list")


@requires(Role.MANAGER)
def new_words(request: Request, job: int) -> HttpResponse:
    """Add them, or offer to. With `?latest`, they are counted only if a recent import has some."""
    found = job_or_404(request, job)
    unit = KINDS[found.template.kind].unit
    if request.method == "POST":
        added = actions.add_new_words(request.user, found)
        messages.success(request, f"Added {counted(found, added)}.")
        return redirect("jobs:detail", job)
    is_worth_counting = "latest" not in request.GET or has_new_words(found)
    count = actions.count_new_words(found) if is_worth_counting else 0
    # A finished job must not pass for a finished data set. By then few documents are left to count.
    is_finished = found.progress.done == found.progress.tasks
    foreign = actions.count_left_to_other_pools(found) if is_worth_counting or is_finished else 0
    context = {"job": found, "count": count, "foreign": foreign, "unit": unit}
    return render(request, "jobs/_new_words.html", context)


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

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.datasets.models import Dataset
from dropturk.jobs import actions
from dropturk.jobs.models import Job
from dropturk.jobs.stats.progress import with_progress, worker_rows
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.jobs.forms import NewJobForm
from dropturk.web.paging import paginate


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponse:
    jobs = Job.objects.visible_to(request.user).select_related("dataset", "pool")
    context = {
        "page": paginate(request, with_progress(jobs).order_by("-pk")),
        "datasets": Dataset.objects.given_to(request.user).order_by("name"),
    }
    return render(request, "jobs/list.html", context)


@requires(Role.MANAGER)
def new(request: Request, dataset: int) -> HttpResponse:
    data = get_object_or_404(Dataset.objects.given_to(request.user), pk=dataset)
    form = NewJobForm(request.user, data, **posted(request))
    if form.is_valid():
        with refusals(form):
            chosen = form.cleaned_data
            pool = chosen.pop("workforce")
            job = actions.create_job(request.user, data, pool=pool, **chosen)
            messages.success(request, "The job has started.")
            return redirect("jobs:detail", job.pk)
    return render(request, "jobs/new.html", {"form": form, "dataset": data})


@requires(Role.MANAGER)
def detail(request: Request, job: int) -> HttpResponse:
    found = get_object_or_404(with_progress(Job.objects.visible_to(request.user)), pk=job)
    context = {
        "job": found,
        "workers": worker_rows(found),
        "can_work": Job.objects.offered_to(request.user).contains(found),
    }
    return render(request, "jobs/detail.html", context)


@require_POST
@requires(Role.MANAGER)
def pause(request: Request, job: int) -> HttpResponse:
    actions.pause_job(request.user, get_object_or_404(Job.objects.visible_to(request.user), pk=job))
    return redirect("jobs:detail", job)


@require_POST
@requires(Role.MANAGER)
def resume(request: Request, job: int) -> HttpResponse:
    found = get_object_or_404(Job.objects.visible_to(request.user), pk=job)
    actions.resume_job(request.user, found)
    return redirect("jobs:detail", job)

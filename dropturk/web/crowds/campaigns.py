"""Launching a job to a crowd and following the offer."""

from typing import Any

from django.contrib import messages
from django.db.models import Case, When
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts.links import site_of
from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.models import Job
from dropturk.jobs.reports.stages import followed_jobs, stage
from dropturk.marketplaces import actions, money
from dropturk.marketplaces.models import Campaign, Crowd, Visit
from dropturk.marketplaces.services import SERVICES
from dropturk.web.access import Request, requires
from dropturk.web.crowds.batches import batches_csv, batches_of, undecided_in, with_code
from dropturk.web.crowds.forms import LaunchForm
from dropturk.web.forms import posted, refusals
from dropturk.web.jobs.pages import job_or_404, render_tab
from dropturk.web.paging import paginate
from dropturk.web.templatetags.figures import unit


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponse:
    if code := "".join(request.GET.get("code", "").split()):
        if visit := with_code(request.user, code):
            return redirect("crowds:batch", visit.pk)
        messages.error(request, "No batch of your jobs ended in that code.")
    jobs = followed_jobs(request.user).filter(pool__crowd__isnull=False).order_by("-pk")
    page = paginate(request, jobs)
    live = set(Campaign.objects.live().values_list("job", flat=True))
    undecided = dict(undecided_in(list(page)))
    rows = [(job, stage(job), job.pk in live, undecided.get(job, 0)) for job in page]
    return render(request, "crowds/index.html", {"services": SERVICES, "page": page, "rows": rows})


def crowd_job_or_404(request: Request, job: int) -> tuple[Job, Crowd]:
    found = job_or_404(request, job)
    return found, get_object_or_404(Crowd, pool__jobs=found)


def campaign_or_404(request: Request, job: int) -> Campaign:
    if not (latest := job_or_404(request, job).campaigns.order_by("pk").last()):
        raise Http404
    return latest


@requires(Role.MANAGER)
def campaign(request: Request, job: int) -> HttpResponseBase:
    found, crowd = crowd_job_or_404(request, job)
    service, batches = SERVICES[crowd.service], batches_of(found)
    if "csv" in request.GET:
        return batches_csv(found)
    form, quote = LaunchForm(found, service, **posted(request)), None
    if form.is_valid():
        with refusals(form):
            terms: dict[str, Any] = form.cleaned_data | {"site": site_of(request)}
            quote = actions.plan(request.user, found, **terms)
            # The button names what was shown beside it, so changed terms are priced again first.
            if request.POST.get("launch") == quote.seal:
                actions.launch(request.user, found, **terms)
                messages.success(request, "Launched.")
                return redirect("crowds:campaign", job)
    latest = found.campaigns.order_by("pk").last()
    undecided_first = Case(When(status=Visit.Status.SUBMITTED, decision="", then=0), default=1)
    return render_tab(
        request,
        "crowds/campaign.html",
        found,
        service=service,
        form=form,
        quote=quote,
        campaign=latest,
        is_off=latest is None or latest.stopped_at is not None,
        withheld_examples=found.template.examples.exclude(privacy=Privacy.PUBLIC).count,
        is_barred=Campaign(job=found).must_withdraw,
        committed=money.committed_cost(found.campaigns.all()),
        measured=latest and money.measured_hourly_pay(latest),
        undecided=batches.undecided().count(),
        page=paginate(request, batches.order_by(undecided_first, "-pk")),
    )


@require_POST
@requires(Role.MANAGER)
def stop(request: Request, job: int) -> HttpResponse:
    actions.stop(request.user, campaign_or_404(request, job))
    messages.success(request, "The offer is stopped. Work already done is still paid.")
    return redirect("crowds:campaign", job)


@require_POST
@requires(Role.MANAGER)
def replace_link(request: Request, job: int) -> HttpResponse:
    actions.replace_link(request.user, campaign_or_404(request, job))
    messages.success(request, "The old link no longer works.")
    return redirect("crowds:campaign", job)


@require_POST
@requires(Role.MANAGER)
def give_back(request: Request, job: int) -> HttpResponse:
    found = job_or_404(request, job)
    freed = actions.give_back(request.user, found, only_held="held" in request.POST)
    what = f"{freed:,} {unit(found)}{pluralize(freed)}"
    messages.success(request, f"Freed {what} for another job.")
    return redirect("jobs:new", found.dataset_id) if freed else redirect("jobs:detail", job)

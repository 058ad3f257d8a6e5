"""The batches that crowd workers hand in, and the decision on their pay."""

from collections.abc import Sequence

from django.db.models import Count, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dropturk.accounts.models import Role, User
from dropturk.jobs.models import Job
from dropturk.marketplaces import actions
from dropturk.marketplaces.crowds import person_of, service_of
from dropturk.marketplaces.models import Visit, VisitQuerySet
from dropturk.web.access import Request, requires
from dropturk.web.crowds.forms import RejectionForm
from dropturk.web.downloads import csv_download
from dropturk.web.forms import posted, refusals

COLUMNS = ["reference", "worker", "started", "answers", "whole", "status", "pay", "cost"]


def batches_of(job: Job) -> VisitQuerySet:
    return Visit.objects.filter(campaign__job=job).select_related("worker", "campaign")


def undecided_in(jobs: QuerySet[Job] | Sequence[Job]) -> list[tuple[Job, int]]:
    """The jobs that have batches waiting for a decision, each with how many."""
    waiting = Visit.objects.undecided().filter(campaign__job__in=jobs)
    counted = Job.objects.filter(campaigns__visits__in=waiting).annotate(
        undecided=Count("campaigns__visits")
    )
    return [(job, job.undecided) for job in counted.order_by("pk")]


def row(visit: Visit) -> list[object]:
    who = [visit.reference, person_of(visit.worker), visit.started_at.isoformat()]
    owed = visit.status in Visit.OWED
    pay = [visit.campaign.reward * owed, visit.campaign.cost * owed]
    return [*who, visit.answers, visit.is_complete, visit.status, *pay]


def batches_csv(job: Job) -> StreamingHttpResponse:
    return csv_download(f"job-{job.pk}-batches.csv", COLUMNS, map(row, batches_of(job)))


def with_code(user: User, code: str) -> Visit | None:
    """The batch that ended in this completion code, in whichever case it was typed."""
    handed_in = Visit.objects.visible_to(user).exclude(finished_at=None)
    spelt = [code, code.upper()] if code.isprintable() else []
    return handed_in.filter(reference__in=spelt).first()


@requires(Role.MANAGER)
def detail(request: Request, visit: int) -> HttpResponse:
    found = get_object_or_404(Visit.objects.visible_to(request.user), pk=visit)
    if "approve" in request.POST:
        actions.decide(request.user, found, Visit.Status.APPROVED)
        return redirect("crowds:batch", visit)
    service = service_of(found.campaign)
    form = RejectionForm(service, **posted(request))
    if form.is_valid():
        with refusals(form):
            actions.decide(request.user, found, Visit.Status.REJECTED, form.cleaned_data["reason"])
            return redirect("crowds:batch", visit)
    context = {
        "visit": found,
        "service": service,
        "standing": found.campaign.job.worker_records.filter(worker=found.worker).first(),
        "form": form,
    }
    return render(request, "crowds/batch.html", context)

"""What a job puts before a reviewer: disputes, and gold that good workers keep failing."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import CropImage, Dataset, Flag
from dropturk.jobs.actions import review
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Gold
from dropturk.jobs.reports.disputes import (
    disputes,
    gold_of,
    gold_pages_of,
    in_review,
    visible_tasks,
)
from dropturk.jobs.reports.stages import followed_jobs
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import barred_because
from dropturk.web.downloads import csv_download
from dropturk.web.jobs.pages import job_or_404, render_tab
from dropturk.web.middleware import is_from_script
from dropturk.web.paging import paginate
from dropturk.web.redirects import go_back
from dropturk.web.review.forms import VerdictForm

BATCH = 25


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponse:
    disputed = followed_jobs(request.user).filter(progress__in_review__gt=0)
    context = {
        "jobs": disputed.order_by("-priority", "pk"),
        "datasets": Dataset.objects.given_to(request.user).order_by("name"),
    }
    return render(request, "review/list.html", context)


@requires(Role.MANAGER)
def queue(request: Request, job: int) -> HttpResponse:
    """A batch of disputes. `?after=` moves past those that the reviewer skipped."""
    found = job_or_404(request, job)
    barred = barred_because(request.user, found.dataset)
    waiting = in_review(request.user, found)
    if (kind := KINDS[found.template.kind]).is_about_pages:
        page = paginate(request, waiting.select_related("page__document"))
        name = "fields/disputes.html" if kind.gives_values else "review/pages.html"
        return render_tab(request, name, found, page=page, barred_because=barred)
    after = request.GET.get("after", "")
    passed = int(after) if after.isdecimal() and len(after) < 19 else 0
    batch = disputes(found, waiting.filter(pk__gt=passed)[:BATCH])
    record_seen(request.user, (dispute.crop.document_id for dispute in batch))
    return render_tab(
        request,
        "review/queue.html",
        found,
        disputes=batch,
        passed=passed,
        last=batch[-1].task.pk if batch else passed,
        flags=Flag,
        barred_because=barred,
    )


@require_POST
@requires(Role.MANAGER)
def decide(request: Request, task: int) -> HttpResponse:
    found = get_object_or_404(visible_tasks(request.user), pk=task)
    form = VerdictForm(request.POST)
    if not form.is_valid():
        raise Refused(str(next(iter(form.errors.values()))[0]))
    if request.POST.get("ask_again"):
        review.ask_again(request.user, found)
    elif request.POST.get("is_change") and found.crop:
        review.correct(request.user, found.crop, **form.verdict(), seen_rotation=found.rotation)
    else:
        review.decide(request.user, found, **form.verdict())
    if is_from_script(request):
        return HttpResponse(status=204)
    if request.POST.get("ask_again"):
        messages.success(request, "It is sent back to the workers.")
    return go_back(request, "review:queue", found.job_id)


@require_POST
@requires(Role.MANAGER)
def ask_all_again(request: Request, job: int) -> HttpResponse:
    count = review.ask_all_again(request.user, job_or_404(request, job))
    messages.success(request, f"{count:,} sent back to the workers.")
    return redirect("jobs:detail", job)


@require_POST
@requires(Role.MANAGER)
def accept_majorities(request: Request, job: int) -> HttpResponse:
    count = review.accept_majorities(request.user, job_or_404(request, job))
    messages.success(request, f"Accepted the majority in {count:,} dispute{pluralize(count)}.")
    return redirect("review:queue", job)


@requires(Role.MANAGER)
def gold(request: Request, job: int) -> HttpResponseBase:
    found = job_or_404(request, job)
    if KINDS[found.template.kind].gives_values:
        pages = paginate(request, gold_pages_of(request.user, found))
        barred = barred_because(request.user, found.dataset)
        return render_tab(request, "fields/gold.html", found, page=pages, barred_because=barred)
    questions = gold_of(request.user, found)
    if "csv" in request.GET:
        record_seen(
            request.user, questions.values_list("task__crop__document", flat=True), "exported"
        )
        label = ("task__crop__label__text", "task__crop__label__flag")
        rows = questions.values_list("task__crop", *label, "asked", "failed", "is_suspect")
        header = ["crop", "text", "flag", "asked", "failed", "suspect"]
        return csv_download(f"job-{job}-gold.csv", header, list(rows))
    page = paginate(request, questions, 25)
    record_seen(request.user, (question.task.crop.document_id for question in page))
    images = CropImage.objects.in_bulk([question.task.crop_id for question in page])
    return render_tab(
        request,
        "review/gold.html",
        found,
        page=page,
        rows=[(question, images.get(question.task.crop_id)) for question in page],
        barred_because=barred_because(request.user, found.dataset),
    )


@require_POST
@requires(Role.MANAGER)
def trust_gold(request: Request, gold: int) -> HttpResponse:
    found = get_object_or_404(Gold.objects.filter(task__in=visible_tasks(request.user)), pk=gold)
    review.trust_gold(request.user, found)
    messages.success(request, "It is used to test workers again.")
    return redirect("review:gold", found.job_id)

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import CropImage
from dropturk.jobs import actions
from dropturk.jobs.models import HourlyWork, Job, WorkerRecord
from dropturk.jobs.reports.mistakes import Mistake, confusions, latest_mistakes
from dropturk.jobs.reports.records import WorkerSummary, hours_between, records_over
from dropturk.jobs.reports.timeline import timeline
from dropturk.jobs.reports.workforces import short_handed
from dropturk.web.access import Request, requires
from dropturk.web.downloads import csv_download
from dropturk.web.jobs import charts
from dropturk.web.paging import paginate
from dropturk.web.redirects import go_back
from dropturk.web.workers import table
from dropturk.web.workers.forms import PeriodForm, usual_periods

MISTAKES_A_PAGE = 12
CONFUSIONS_SHOWN = 12


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponseBase:
    jobs = Job.objects.visible_to(request.user)
    form = PeriodForm(jobs, request.GET)
    context = {"form": form, "periods": usual_periods(timezone.localdate())}
    if not form.is_valid():
        if "csv" in request.GET:
            raise Refused("That is not a period or a job that you can choose.")
        return render(request, "workers/list.html", context)

    chosen = form.cleaned_data
    if chosen["job"]:
        jobs = jobs.filter(pk=chosen["job"].pk)
    hours = hours_between(jobs, chosen["first"], chosen["last"])
    summaries = records_over(hours, WorkerRecord.objects.filter(job__in=jobs))
    summaries = table.in_order(summaries, chosen["order"])
    if "csv" in request.GET:
        period = [str(chosen[end]) for end in ("first", "last") if chosen[end]]
        return table.records_csv("-".join(["workers", *period]), summaries)
    totals = {
        "answers": sum(summary.counts.answers for summary in summaries),
        "hours": sum(summary.hours for summary in summaries),
        # Each person is paid whole cents, so the total is the sum of what the table shows.
        "pay": sum(round(summary.counts.pay, 2) for summary in summaries),
    }
    shown = {
        "page": paginate(request, summaries),
        "headings": table.headings(chosen["order"]),
        "totals": totals,
        "scatter": table.speed_against_accuracy(summaries),
    }
    return render(request, "workers/list.html", context | shown)


@requires(Role.MANAGER)
def detail(request: Request, worker: int) -> HttpResponseBase:
    jobs = Job.objects.visible_to(request.user)
    hours = HourlyWork.objects.filter(worker=worker, job__in=jobs)
    summaries = records_over(hours, WorkerRecord.objects.filter(worker=worker, job__in=jobs))
    if not summaries:
        raise Http404
    [summary] = summaries
    history = timeline(hours)
    by_job = [(s, WorkerSummary(summary.worker, s, [s])) for s in summary.records]
    mistakes = latest_mistakes(request.user, summary.worker, jobs)
    match request.GET.get("csv"):
        case "trend":
            return charts.timeline_csv(f"worker-{worker}-trend", history)
        case "jobs":
            rows = ([record.job.name, *table.figures(own).values()] for record, own in by_job)
            return csv_download(f"worker-{worker}-jobs.csv", ["job", *table.figures(summary)], rows)
        case "confusions":
            header = ["right", "typed", "times"]
            return csv_download(f"worker-{worker}-confusions.csv", header, confusions(mistakes))
        case "mistakes":
            return mistakes_csv(request, f"worker-{worker}-mistakes", mistakes)

    page = paginate(request, mistakes, MISTAKES_A_PAGE)
    record_seen(request.user, (mistake.label.crop.document_id for mistake in page))
    images = CropImage.objects.in_bulk([mistake.label.pk for mistake in page])
    context = {
        "record": summary,
        "by_job": by_job,
        "headings": table.headings(""),
        "history": history,
        "accuracy": charts.accuracy(history),
        "pace": charts.pace(history),
        "confusions": confusions(mistakes)[:CONFUSIONS_SHOWN],
        "page": page,
        "mistakes": [(answer, label, images.get(label.pk)) for answer, label in page],
    }
    return render(request, "workers/detail.html", context)


def mistakes_csv(request: Request, name: str, mistakes: list[Mistake]) -> HttpResponseBase:
    record_seen(request.user, (label.crop.document_id for _, label in mistakes), "exported")
    header = ["crop", "answered_at", "answer", "answer_flag", "label", "label_flag"]
    rows = (
        [label.pk, answer.answered_at.isoformat(), answer.text, answer.flag, label.text, label.flag]
        for answer, label in mistakes
    )
    return csv_download(f"{name}.csv", header, rows)


def record_or_404(request: Request, worker: int, job: int) -> WorkerRecord:
    records = WorkerRecord.objects.filter(job__in=Job.objects.visible_to(request.user))
    return get_object_or_404(records, worker=worker, job=job)


@require_POST
@requires(Role.MANAGER)
def pause(request: Request, worker: int, job: int) -> HttpResponse:
    record = record_or_404(request, worker, job)
    actions.pause_worker(request.user, record)
    messages.success(request, f"{record.worker} is paused in {record.job}.")
    if record.job.progress.open and short_handed([record.job]):
        messages.warning(
            request,
            f"Each task needs {record.job.overlap} answers, and fewer people than that can work "
            "now. Tasks that run out of people become disputes.",
        )
    return go_back(request, "workers:detail", worker)


@require_POST
@requires(Role.MANAGER)
def resume(request: Request, worker: int, job: int) -> HttpResponse:
    record = record_or_404(request, worker, job)
    actions.resume_worker(request.user, record)
    messages.success(request, f"{record.worker} can work in {record.job} again.")
    return go_back(request, "workers:detail", worker)


@require_POST
@requires(Role.MANAGER)
def practice(request: Request, worker: int, job: int) -> HttpResponse:
    record = record_or_404(request, worker, job)
    actions.allow_new_practice(request.user, record)
    messages.success(request, f"{record.worker} can take the practice round of {record.job} again.")
    return go_back(request, "workers:detail", worker)

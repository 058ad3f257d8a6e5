"""Following jobs."""

from datetime import timedelta
from itertools import accumulate

from django.db.models import Count, Sum
from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.datasets.models import Flag
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import HourlyWork, Job, JobTotals
from dropturk.jobs.reports.attention import notices, open_alerts
from dropturk.jobs.reports.progress import estimated_accuracy, forecast
from dropturk.jobs.reports.records import records_in
from dropturk.jobs.reports.stages import Stage, followed_jobs, stage, unfinished
from dropturk.jobs.reports.timeline import timeline
from dropturk.jobs.reports.workforces import workforce_of
from dropturk.web.access import Request, requires
from dropturk.web.crowds.batches import undecided_in
from dropturk.web.downloads import csv_download
from dropturk.web.jobs import charts
from dropturk.web.jobs.pages import job_or_404, render_tab
from dropturk.web.paging import paginate
from dropturk.web.workers.table import headings, records_csv

OVERVIEW_DAYS = 14
WORKERS_SHOWN = 15
WORDS_WORTH_RETRAINING = 1000
JOB_COLUMNS = [
    "job",
    "data_set",
    "workforce",
    "status",
    "priority",
    "tasks",
    "labelled",
    "in_review",
    "answers",
    "estimated_accuracy",
    "spent",
    "budget",
]


@requires(Role.MANAGER)
def overview(request: Request) -> HttpResponseBase:
    now = timezone.now()
    followed = followed_jobs(request.user)
    jobs = list(unfinished(followed).order_by("-priority", "-pk"))
    today = timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)
    work = HourlyWork.objects.filter(
        job__in=followed, hour__gte=today - timedelta(days=OVERVIEW_DAYS - 1)
    )
    history = timeline(work, until=now)
    if "csv" in request.GET:
        return charts.timeline_csv("throughput", history)
    last_day = work.filter(hour__gt=now - timedelta(days=1), answers__gt=0).aggregate(
        answered=Sum("answers", default=0),
        workers=Count("worker", distinct=True),
        spent=Sum("pay", default=0),
    )
    context = {
        "has_jobs": followed.exists(),
        "rows": [(job, stage(job)) for job in jobs],
        "words_left": sum(job.progress.open for job in jobs),
        "in_review": sum(job.progress.in_review for job in jobs),
        "last_day": last_day,
        "alerts": open_alerts(followed),
        "notices": notices(jobs, now),
        "undecided_batches": undecided_in(followed),
        "history": history,
        "throughput": charts.throughput(history),
    }
    return render(request, "jobs/overview.html", context)


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponseBase:
    jobs = followed_jobs(request.user).order_by("-pk")
    if "csv" in request.GET:
        return csv_download("jobs.csv", JOB_COLUMNS, [job_row(job) for job in jobs])
    listed, shows_archived = Job.objects.listed(), "archived" in request.GET
    archived = jobs.exclude(pk__in=listed)
    page = paginate(request, archived if shows_archived else jobs.filter(pk__in=listed))
    context = {
        "page": page,
        "rows": [(job, stage(job)) for job in page],
        "shows_archived": shows_archived,
        "has_archived": archived.exists(),
    }
    return render(request, "jobs/list.html", context)


def job_row(job: Job) -> list[object]:
    progress = job.progress
    about = [job.name, job.dataset.name, str(job.pool or ""), stage(job), job.priority]
    counts = [progress.tasks, progress.done, progress.in_review, progress.answers]
    return [*about, *counts, estimated_accuracy(job), round(progress.spent, 2), job.budget]


@requires(Role.MANAGER)
def detail(request: Request, job: int) -> HttpResponseBase:
    found, now = job_or_404(request, job), timezone.now()
    is_running = stage(found) == Stage.RUNNING
    history = timeline(found.hourly_work.all(), until=now if is_running else None)
    records, flags = records_in(found), flag_rows(found.progress)
    match request.GET.get("csv"):
        case "throughput":
            return charts.timeline_csv(f"job-{job}-throughput", history)
        case "workers":
            return records_csv(f"job-{job}-workers", records)
        case "flags":
            return csv_download(f"job-{job}-flags.csv", ["flag", "labels", "share"], flags)
    return render_tab(
        request,
        "jobs/detail.html",
        found,
        progress=found.progress,
        could_retrain=could_retrain(found),
        parts=progress_parts(found.progress),
        forecast=forecast(found, now),
        workforce=workforce_of(found) if found.progress.open else None,
        alerts=open_alerts([found]),
        notices=notices([found], now),
        undecided_batches=undecided_in([found]) if found.is_outside else [],
        flags=flags,
        records=records[:WORKERS_SHOWN],
        headings=headings("-answers"),
        worker_count=len(records),
        history=history,
        throughput=charts.throughput(history),
        spending=charts.spending(history, found.budget),
        accuracy=charts.accuracy(history),
    )


def could_retrain(job: Job) -> bool:
    """Whether enough is done to learn from, and enough is left for a better model to help."""
    kind = KINDS[job.template.kind]
    hears_model = job.overlap is None and kind.gives_text and not kind.is_about_pages
    return hears_model and min(job.progress.done, job.progress.open) >= WORDS_WORTH_RETRAINING


def flag_rows(progress: JobTotals) -> list[tuple[Flag, int, float]]:
    counts = ((flag, progress.flags.get(flag, 0)) for flag in Flag)
    return [(flag, count, count / progress.done if count else 0) for flag, count in counts]


def progress_parts(progress: JobTotals) -> list[dict[str, object]]:
    """The stretches of the progress bar, each with where it starts."""
    counts = {
        ("people", "Done"): progress.done - progress.model_labelled,
        ("model", "Model-labelled"): progress.model_labelled,
        ("review", "In review"): progress.in_review,
        ("held", "Held back"): progress.held,
        ("open", "Open"): progress.open,
    }
    starts = accumulate(counts.values(), initial=0)
    return [
        {"style": style, "label": label, "count": count, "start": start}
        for ((style, label), count), start in zip(counts.items(), starts, strict=False)
        if count
    ]

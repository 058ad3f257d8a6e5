"""What the pages about one job share, whichever area they are in."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.jobs.reports.stages import followed_jobs, stage
from dropturk.web.access import Request


def job_or_404(request: Request, job: int) -> Job:
    return get_object_or_404(followed_jobs(request.user), pk=job)


def render_tab(request: Request, template: str, job: Job, **context: Any) -> HttpResponse:
    """Render a template that extends `jobs/tabs.html`."""
    shared = {
        "job": job,
        "stage": stage(job),
        "has_work": job.progress.done < job.progress.tasks,
        "kind": KINDS[job.template.kind],
        "can_work": Job.objects.offered_to(request.user).contains(job),
    }
    return render(request, template, shared | context)

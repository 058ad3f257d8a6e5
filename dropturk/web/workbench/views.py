from dataclasses import replace
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import barrier, needs_mfa
from dropturk.jobs.actions.templating import examples_in
from dropturk.jobs.dispatch import Supply
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.jobs.reports.offers import Offer, offers_to
from dropturk.jobs.workers import job_for_exchange
from dropturk.questions.actions import ask
from dropturk.web.access import Request, requires
from dropturk.web.workbench import protocol
from dropturk.web.workbench.screen import Wiring, render_workbench

# A manager may start a job with no pool and label it alone.
WORKING_ROLES = (Role.ANNOTATOR, Role.MANAGER)


@requires(*WORKING_ROLES)
def job_list(request: Request) -> HttpResponse:
    worker = request.user
    answers = dict(worker.worker_records.values_list("job", "answers"))
    rows: list[dict[str, Any]] = [
        {"offer": offer, "answers": answers.get(offer.job.pk, 0), "remedy": remedy(worker, offer)}
        for offer in offers_to(worker)
    ]
    context = {
        "rows": [row for row in rows if row["offer"].supply != Supply.FINISHED],
        "finished": [row for row in rows if row["offer"].supply == Supply.FINISHED],
        "wiring": {"worker": str(worker.pk), "headers": credentials(request)},
    }
    return render(request, "workbench/list.html", context)


def remedy(worker: User, offer: Offer) -> tuple[str, str] | None:
    """A link to what a barred person can do about it themselves."""
    job = offer.job
    if offer.supply != Supply.BARRED or job.dataset.has_expired:
        return None
    if barrier(job.dataset.privacy, user=worker):
        return reverse("people:nda"), "Read and sign the NDA"
    if job.pool and needs_mfa(job.pool, job.dataset.privacy):
        return reverse("mfa_index"), "Set up two-factor sign-in"
    return None


@requires(*WORKING_ROLES)
def work(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.offered_to(request.user), pk=pk)
    wiring = signed_in_wiring(
        request, reverse("workbench:sync", args=[pk]), reverse("workbench:list")
    )
    if job.pool_id is None and request.user.has_role(Role.MANAGER):
        wiring = replace(wiring, next_url=reverse("jobs:detail", args=[pk]))
    wiring = replace(wiring, takes_questions=job.pool_id is not None)
    examples, unit = examples_in(job, request.user), KINDS[job.template.kind].unit_in(job.dataset)
    privacy = job.dataset.privacy
    return render_workbench(request, job.template, wiring, job.name, privacy, examples, unit)


def signed_in_wiring(request: Request, sync_url: str, leave_url: str) -> Wiring:
    return Wiring(
        sync_url,
        worker=str(request.user.pk),
        headers=credentials(request),
        leave_url=leave_url,
        sign_in_url=f"{reverse('account_login')}?next={request.path}",
    )


def credentials(request: Request) -> dict[str, str]:
    return {"X-CSRFToken": get_token(request)}


@requires(*WORKING_ROLES)
@require_http_methods(["GET", "POST"])
def sync(request: Request, pk: int) -> HttpResponse:
    if not (job := job_for_exchange(request.user, pk)):
        raise Http404
    if request.method == "GET":
        return JsonResponse({"headers": credentials(request)})  # Signing in changes the token.
    asked = protocol.parse(request.body)
    if asked.worker not in ("", str(request.user.pk)):
        return JsonResponse({"error": "Sign in again with the account you were using."}, status=401)
    for question in asked.questions:
        ask(request.user, job, question.lease, question.text, question.quad)
    answer = protocol.exchange(request.user, job, asked)
    if asked.standing:
        answer["standing"]["left"] = job.progress.open
    return protocol.respond(answer)

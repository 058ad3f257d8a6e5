from decimal import Decimal

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from dropturk.audit.actions import record_seen
from dropturk.datasets.models import CropImage
from dropturk.jobs.models import Job
from dropturk.jobs.reports.own_work import own_mistakes
from dropturk.jobs.workers import shown_accuracy
from dropturk.payroll.owing import owed
from dropturk.quality.tallies import Tally
from dropturk.questions import actions
from dropturk.questions.models import Question
from dropturk.web.access import Request, requires
from dropturk.web.paging import paginate
from dropturk.web.payroll.statements import show_statement
from dropturk.web.redirects import go_back
from dropturk.web.workbench.views import WORKING_ROLES

MISTAKES_A_PAGE = 10
QUESTIONS_SHOWN = 20


@requires(*WORKING_ROLES)
def index(request: Request) -> HttpResponse:
    context = earnings(request) | feedback(request)
    return render(request, "my_work/index.html", context)


def earnings(request: Request) -> dict[str, object]:
    worker = request.user
    records = list(worker.worker_records.select_related("job").order_by("-job"))
    statements = list(worker.statements.select_related("period").order_by("-pk"))
    jobs = Job.objects.filter(worker_records__worker=worker)
    still_open = next(iter(owed(jobs, timezone.localdate(), worker)), None)
    checked = Tally(sum(r.right for r in records), sum(r.judged for r in records))
    return {
        "pools": worker.pools.order_by("name"),
        "by_job": [(r, shown_accuracy(r.tally)) for r in records if r.answers or r.pay],
        "pauses": [r for r in records if r.is_paused and not r.job.ended_at],
        "statements": statements,
        "still_open": still_open,
        "unpaid": sum((each.total for each in statements if not each.paid_at), Decimal(0)),
        "paid": sum((each.total for each in statements if each.paid_at), Decimal(0)),
        "accuracy": shown_accuracy(checked),
    }


def feedback(request: Request) -> dict[str, object]:
    worker, mistakes = request.user, own_mistakes(request.user)
    page = paginate(request, mistakes.shown, MISTAKES_A_PAGE)
    images = CropImage.objects.in_bulk([label.pk for _, label in page])
    contests = Question.objects.filter(contested__in=[answer for answer, _ in page])
    contested = set(contests.values_list("contested", flat=True))
    questions = list(Question.objects.asked_by(worker).in_full().order_by("-pk")[:QUESTIONS_SHOWN])
    seen = [label.crop.document_id for _, label in page]
    record_seen(worker, seen + [question.document_id for question in questions])
    return {
        "page": page,
        "mistakes": [(a, label, images.get(label.pk), a.pk in contested) for a, label in page],
        "on_gold": mistakes.on_gold,
        "questions": questions,
    }


@requires(*WORKING_ROLES)
def statement(request: Request, pk: int) -> HttpResponseBase:
    return show_statement(request, get_object_or_404(request.user.statements, pk=pk), is_own=True)


@require_POST
@requires(*WORKING_ROLES)
def contest(request: Request, pk: int) -> HttpResponse:
    answer = get_object_or_404(request.user.answers, pk=pk)
    actions.contest(request.user, answer, request.POST.get("text", ""))
    messages.success(request, "It has gone to a reviewer. What they decide will appear here.")
    return go_back(request, "my_work:index")

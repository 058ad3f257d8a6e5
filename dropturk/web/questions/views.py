from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.questions import actions
from dropturk.questions.models import Question
from dropturk.web.access import Request, requires
from dropturk.web.paging import paginate
from dropturk.web.redirects import go_back

QUESTIONS_A_PAGE = 20
NOW_AN_EXAMPLE = "Everyone in the job now sees it as an example."


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponse:
    visible = Question.objects.visible_to(request.user)
    shows_answered = "answered" in request.GET
    if shows_answered:
        questions = visible.exclude(pk__in=visible.waiting()).in_full().order_by("-pk")
    else:
        questions = visible.waiting().in_full().order_by("pk")
    page = paginate(request, questions, QUESTIONS_A_PAGE)
    record_seen(request.user, (question.document_id for question in page))
    return render(request, "questions/list.html", {"page": page, "shows_answered": shows_answered})


def question_or_404(request: Request, pk: int) -> Question:
    return get_object_or_404(Question.objects.visible_to(request.user), pk=pk)


@require_POST
@requires(Role.MANAGER)
def answer(request: Request, pk: int) -> HttpResponse:
    question, as_example = question_or_404(request, pk), "as_example" in request.POST
    actions.answer_question(request.user, question, request.POST.get("reply", ""), as_example)
    told = f"{question.worker} has your answer."
    messages.success(request, f"{told} {NOW_AN_EXAMPLE}" if as_example else told)
    return go_back(request, "questions:list")


@require_POST
@requires(Role.MANAGER)
def decide(request: Request, pk: int) -> HttpResponse:
    question, is_upheld = question_or_404(request, pk), "uphold" in request.POST
    actions.decide_contest(request.user, question, is_upheld, request.POST.get("reply", ""))
    if is_upheld:
        messages.success(request, "Their answer is now the label, and its answers are marked anew.")
    else:
        messages.success(request, "The label stands.")
    return go_back(request, "questions:list")


@require_POST
@requires(Role.MANAGER)
def make_example(request: Request, pk: int) -> HttpResponse:
    actions.make_example(request.user, question_or_404(request, pk))
    messages.success(request, NOW_AN_EXAMPLE)
    return go_back(request, "questions:list")

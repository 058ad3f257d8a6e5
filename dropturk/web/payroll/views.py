from django.contrib import messages
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role, User
from dropturk.base.errors import Refused
from dropturk.jobs.actions import adjust_pay
from dropturk.jobs.models import Job, WorkerRecord
from dropturk.payroll import actions
from dropturk.payroll.models import PayPeriod, Statement
from dropturk.payroll.owing import owed
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate
from dropturk.web.payroll.forms import AdjustmentForm, LastDayForm
from dropturk.web.payroll.statements import show_statement, totals_csv
from dropturk.web.redirects import go_back


@requires(Role.MANAGER)
def index(request: Request) -> HttpResponse:
    today = timezone.localdate()
    form = LastDayForm({"last_day": request.GET.get("last_day") or today.isoformat()})
    last_day = min(form.cleaned_data["last_day"], today) if form.is_valid() else None
    everyone = owed(Job.objects.visible_to(request.user), last_day) if last_day else []
    theirs = Q(statements__in=Statement.objects.visible_to(request.user))
    periods = PayPeriod.objects.filter(theirs).annotate(
        people=Count("statements"),
        total=Sum("statements__total"),
        unpaid=Count("statements", filter=Q(statements__paid_at=None)),
    )
    context = {
        "form": form,
        "last_day": last_day,
        "everyone": everyone,
        "total": sum(person.total for person in everyone),
        "page": paginate(request, periods.order_by("-pk")),
    }
    return render(request, "payroll/index.html", context)


@require_POST
@requires(Role.MANAGER)
def close(request: Request) -> HttpResponse:
    form = LastDayForm(request.POST)
    if not (form.is_valid() and form.cleaned_data["last_day"]):
        raise Refused("Choose the period's last day.")
    closed = actions.close_period(request.user, form.cleaned_data["last_day"])
    messages.success(request, "The period is closed. Each person can now see their statement.")
    return redirect("payroll:period", closed.pk)


@requires(Role.MANAGER)
def adjust(request: Request, worker: int) -> HttpResponse:
    records = WorkerRecord.objects.filter(
        worker=worker, job__in=Job.objects.visible_to(request.user)
    )
    person = get_object_or_404(User, pk__in=records.values("worker"))
    form = AdjustmentForm(Job.objects.filter(pk__in=records.values("job")), **posted(request))
    if form.is_valid():
        with refusals(form):
            given = dict(form.cleaned_data)
            adjust_pay(request.user, records.get(job=given.pop("job")), **given)
            messages.success(request, f"It will be on the next statement for {person}.")
            return redirect("payroll:index")
    return render(request, "payroll/adjust.html", {"form": form, "worker": person})


def statements_of(request: Request, period: int) -> tuple[PayPeriod, QuerySet[Statement]]:
    found = get_object_or_404(PayPeriod.objects.visible_to(request.user), pk=period)
    return found, Statement.objects.visible_to(request.user).filter(period=found)


@requires(Role.MANAGER)
def period(request: Request, pk: int) -> HttpResponseBase:
    found, visible = statements_of(request, pk)
    statements = list(visible.select_related("period").order_by("name", "pk"))
    if "csv" in request.GET:
        return totals_csv(f"pay-{found.last_day}", statements)
    context = {
        "period": found,
        "statements": statements,
        "total": sum(statement.total for statement in statements),
        "unpaid": sum(statement.total for statement in statements if not statement.paid_at),
        "has_unpaid": any(statement.paid_at is None for statement in statements),
    }
    return render(request, "payroll/period.html", context)


@require_POST
@requires(Role.MANAGER)
def pay_period(request: Request, pk: int) -> HttpResponse:
    count = actions.mark_paid(request.user, statements_of(request, pk)[1])
    messages.success(request, f"Marked {count:,} statement{pluralize(count)} as paid.")
    return redirect("payroll:period", pk)


@requires(Role.MANAGER)
def statement(request: Request, pk: int) -> HttpResponseBase:
    found = get_object_or_404(Statement.objects.visible_to(request.user), pk=pk)
    return show_statement(request, found, is_own=False)


@require_POST
@requires(Role.MANAGER)
def pay_statement(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Statement.objects.visible_to(request.user), pk=pk)
    actions.mark_paid(request.user, Statement.objects.filter(pk=pk), "undo" not in request.POST)
    return go_back(request, "payroll:period", found.period_id)

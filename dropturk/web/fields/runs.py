from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.fields import actions, provenance, rollout
from dropturk.fields.models import FieldRun
from dropturk.registry.models import Stage
from dropturk.web.access import Request, requires
from dropturk.web.fields.forms import PromotionForm, RunForm
from dropturk.web.fields.views import template_or_404
from dropturk.web.forms import posted, refusals
from dropturk.web.training.views import install_hint


def run_or_404(request: Request, run: int) -> FieldRun:
    return get_object_or_404(FieldRun.objects.visible_to(request.user), pk=run)


@requires(Role.ENGINEER)
def new(request: Request, template: int) -> HttpResponse:
    design = template_or_404(template)
    form = RunForm(request.user, design, **posted(request))
    if form.is_valid():
        with refusals(form):
            run = actions.start_run(request.user, design, **form.cleaned_data)
            return redirect("fields:run", run.pk)
    context = {"template": design, "form": form, **install_hint()}
    return render(request, "fields/new_run.html", context)


@requires(Role.ENGINEER)
def detail(request: Request, run: int) -> HttpResponse:
    found = run_or_404(request, run)
    comparison, model = found.comparisons.order_by("pk").last(), found.model
    points = [[round(100 * line["progress"]), line["loss"]] for line in found.curve]
    context = {
        "run": found,
        "model": model,
        "comparison": comparison,
        "is_settled": found.is_finished and (not comparison or comparison.is_finished),
        "objections": rollout.objections(found) if model and model.stage != Stage.LIVE else [],
        "may_download": model and not provenance.download_barrier(request.user, found),
        "done": found.curve[-1]["progress"] if found.curve else 0,
        "chart": {
            "type": "line",
            "series": [{"label": "Loss", "points": points}],
            "x": {"label": "Percent of the run: five networks, one after another", "min": 0},
            "y": {"label": "Loss", "min": 0},
        },
    }
    return render(request, "fields/run.html", context)


@require_POST
@requires(Role.ENGINEER)
def cancel(request: Request, run: int) -> HttpResponse:
    actions.cancel_run(request.user, run_or_404(request, run))
    return redirect("fields:run", run)


@require_POST
@requires(Role.ENGINEER)
def compare(request: Request, run: int) -> HttpResponse:
    actions.start_comparison(request.user, run_or_404(request, run))
    return redirect("fields:run", run)


@require_POST
@requires(Role.ENGINEER)
def promote(request: Request, run: int) -> HttpResponse:
    found, form = run_or_404(request, run), PromotionForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a stage, and for a canary a whole percentage.")
    asked = form.cleaned_data
    percent, override = asked["percent"] or 0, asked["override"]
    rollout.promote(request.user, found, asked["stage"], percent, override=override)
    messages.success(request, f"{found.model} is now at the stage “{asked['stage']}”.")
    return redirect("fields:run", run)


@require_POST
@requires(Role.ENGINEER)
def roll_back(request: Request, run: int) -> HttpResponse:
    rollout.roll_back(request.user, run_or_404(request, run))
    messages.success(request, "The model is out of service.")
    return redirect("fields:run", run)


@requires(Role.ENGINEER)
def download(request: Request, run: int) -> HttpResponseBase:
    return provenance.download_model(request.user, run_or_404(request, run))

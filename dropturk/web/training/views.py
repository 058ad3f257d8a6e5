from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.training import actions, automation
from dropturk.training.models import Rule, Run
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.models.standing import standing
from dropturk.web.paging import paginate
from dropturk.web.training.forms import RuleForm, RunForm
from ocr_bridge.train import finetune


def run_or_404(request: Request, pk: int) -> Run:
    return get_object_or_404(Run.objects.visible_to(request.user), pk=pk)


def install_hint() -> dict[str, str]:
    return {"install": "" if finetune.can_train() else finetune.INSTALL}


@requires(Role.ENGINEER)
def index(request: Request) -> HttpResponse:
    runs = Run.objects.visible_to(request.user).defer("curve").order_by("-pk")
    runs = runs.select_related("model").prefetch_related("datasets", "model__comparisons")
    rules = Rule.objects.visible_to(request.user).prefetch_related("datasets").order_by("pk")
    context = {
        "page": paginate(request, runs),
        "rules": [(rule, automation.new_labels(rule)) for rule in rules],
    }
    return render(request, "training/list.html", context | install_hint())


@requires(Role.ENGINEER)
def new(request: Request) -> HttpResponse:
    initial: dict[str, Any] = {"datasets": request.GET.getlist("dataset")}
    named = ("minutes", "parent", "rereads")
    initial |= {name: request.GET[name] for name in named if name in request.GET}
    form = RunForm(request.user, initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            run = actions.start_run(request.user, **form.cleaned_data)
            if run.ignores_case and form.cleaned_data["ignores_case"] is None:
                messages.info(request, "The labels are all in one case, so this run ignores case.")
            return redirect("training:detail", run.pk)
    return render(request, "training/new.html", {"form": form, **install_hint()})


@requires(Role.ENGINEER)
def detail(request: Request, pk: int) -> HttpResponse:
    run = run_or_404(request, pk)
    scores = standing(request.user, run.model) if run.model else {}
    done, seconds = run.curve[-1]["progress"] if run.curve else 0, 60 * run.minutes
    context = {
        "run": run,
        "is_settled": run.is_finished and scores.get("is_scored", True),
        "chart": loss_chart(run.curve),
        "done": done,
        "seconds": seconds,
        "seconds_left": seconds * (1 - done),
    }
    return render(request, "training/detail.html", context | scores)


def loss_chart(curve: list[dict[str, Any]]) -> dict[str, Any]:
    names = {"loss": "Recogniser", "detector_loss": "Detector"}
    series = [
        {"label": label, "points": points}
        for key, label in names.items()
        if (points := [[line["seconds"], line[key]] for line in curve if line.get(key) is not None])
    ]
    return {
        "type": "line",
        "series": series,
        "x": {"label": "Seconds", "min": 0},
        "y": {"label": "Loss", "min": 0},
    }


@require_POST
@requires(Role.ENGINEER)
def cancel(request: Request, pk: int) -> HttpResponse:
    actions.cancel_run(request.user, run_or_404(request, pk))
    return redirect("training:detail", pk)


@require_POST
@requires(Role.ENGINEER)
def repeat(request: Request, pk: int) -> HttpResponse:
    run = run_or_404(request, pk)
    return redirect("training:detail", actions.repeat_run(request.user, run).pk)


@requires(Role.ENGINEER)
def new_rule(request: Request) -> HttpResponse:
    form = RuleForm(request.user, **posted(request))
    if form.is_valid():
        with refusals(form):
            actions.create_rule(request.user, **form.cleaned_data)
            messages.success(request, "The rule is on.")
            return redirect("training:list")
    return render(request, "training/new_rule.html", {"form": form, **install_hint()})


@require_POST
@requires(Role.ENGINEER)
def delete_rule(request: Request, pk: int) -> HttpResponse:
    rule = get_object_or_404(Rule.objects.visible_to(request.user), pk=pk)
    actions.delete_rule(request.user, rule)
    messages.success(request, "The rule is deleted.")
    return redirect("training:list")

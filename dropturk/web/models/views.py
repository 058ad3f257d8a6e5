from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Dataset
from dropturk.registry import folders
from dropturk.registry.models import SERVING, OcrModel, Stage
from dropturk.registry.serving import live_model, previous_live_model
from dropturk.training import drift, provenance, rollout
from dropturk.training.models import Run
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.models.forms import PromotionForm, UploadForm
from dropturk.web.models.standing import standing
from dropturk.web.paging import paginate
from ocr_bridge.engines import ENGINES

SHADOW_DAYS = 30


@requires(Role.ENGINEER)
def index(request: Request) -> HttpResponse:
    live = live_model()
    models = OcrModel.objects.order_by("-pk")
    context = {
        "live": live,
        "previous": previous_live_model(),
        "serving": {model.stage: model for model in models.filter(stage__in=SERVING)},
        "page": paginate(request, models),
        "engines": sorted(set(ENGINES) - set(models.values_list("engine", flat=True))),
        "alert": drift.alert(drift.days()),
    }
    return render(request, "models/list.html", context)


@requires(Role.ENGINEER)
def detail(request: Request, pk: int) -> HttpResponse:
    model = get_object_or_404(OcrModel, pk=pk)
    context = {
        "run": Run.objects.visible_to(request.user).filter(model=model).first(),
        "datasets": Dataset.objects.given_to(request.user).select_related("model").order_by("name"),
        "shadow": model.shadow_tallies.order_by("-day")[:SHADOW_DAYS],
        "download_barrier": provenance.download_barrier(request.user, model),
    }
    return render(request, "models/detail.html", context | standing(request.user, model))


@require_POST
@requires(Role.ENGINEER)
def promote(request: Request, pk: int) -> HttpResponse:
    model, form = get_object_or_404(OcrModel, pk=pk), PromotionForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a stage, and for a canary a whole percentage.")
    stage, percent, override = form.cleaned_data.values()
    rollout.promote(request.user, model, stage, percent or 0, override=override)
    now = {
        Stage.SHADOW: "now reads in shadow",
        Stage.CANARY: f"now reads {percent}% of the scans",
    }
    messages.success(request, f"{model} {now.get(stage, f'is now {stage}')}.")
    return redirect("models:detail", pk)


@require_POST
@requires(Role.ENGINEER)
def roll_back(request: Request, pk: int) -> HttpResponse:
    model = get_object_or_404(OcrModel, pk=pk)
    rollout.roll_back(request.user, model, override="override" in request.POST)
    messages.success(request, f"{model} is out of service. {live_model()} is live.")
    if Dataset.objects.filter(model=model).exists():
        messages.info(request, f"{model} is still a specialist. Retire it to end that as well.")
    return redirect("models:list")


@require_POST
@requires(Role.ENGINEER)
def assign(request: Request, pk: int) -> HttpResponse:
    model, named = get_object_or_404(OcrModel, pk=pk), request.POST.get("dataset", "")
    given = Dataset.objects.given_to(request.user)
    dataset = get_object_or_404(given, pk=named if named.isdecimal() else None)
    chosen = None if "release" in request.POST else model
    rollout.assign(request.user, dataset, chosen, override="override" in request.POST)
    messages.success(request, f"{chosen or 'The live model'} now reads {dataset}.")
    return redirect("models:detail", pk)


@requires(Role.ENGINEER)
def download(request: Request, pk: int) -> FileResponse:
    model = get_object_or_404(OcrModel, pk=pk)
    content = provenance.download_model(request.user, model)
    name = f"{slugify(model.name) or 'model'}-{model.privacy}.zip"
    return FileResponse(content, as_attachment=True, filename=name)


@requires(Role.ENGINEER)
def upload(request: Request) -> HttpResponse:
    form = UploadForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            model = folders.upload_model(request.user, **form.cleaned_data)
            return redirect("models:detail", model.pk)
    return render(request, "models/upload.html", {"form": form})


@require_POST
@requires(Role.ENGINEER)
def add_engine(request: Request) -> HttpResponse:
    model = folders.add_engine(request.user, request.POST.get("engine", ""))
    return redirect("models:detail", model.pk)

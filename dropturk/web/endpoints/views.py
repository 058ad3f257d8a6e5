from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from dropturk.accounts.links import site_of
from dropturk.accounts.models import Role
from dropturk.predictions import actions
from dropturk.predictions.links import SAMPLE_TEXT, image_behind
from dropturk.predictions.models import Endpoint
from dropturk.web.access import Request, requires
from dropturk.web.endpoints.forms import FORMS, ChangeForm
from dropturk.web.forms import posted, refusals
from ocr_bridge import imaging


@requires(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    endpoints = Endpoint.objects.select_related("model").order_by("-pk")
    return render(request, "endpoints/list.html", {"endpoints": endpoints, "protocols": FORMS})


@requires(Role.ADMIN)
def new(request: Request, protocol: str) -> HttpResponse:
    if protocol not in FORMS:
        raise Http404
    form = FORMS[protocol](**posted(request))
    if form.is_valid():
        with refusals(form):
            endpoint, reading = actions.register_endpoint(
                request.user, protocol=protocol, site=site_of(request), **form.cleaned_data
            )
            level = messages.SUCCESS if reading == SAMPLE_TEXT else messages.WARNING
            said = f"Shown a picture of “{SAMPLE_TEXT}”, it read “{reading}”."
            messages.add_message(request, level, said)
            return redirect("endpoints:detail", endpoint.pk)
    return render(request, "endpoints/new.html", {"form": form, "protocol": protocol})


@requires(Role.ADMIN)
def detail(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint.objects.select_related("model"), pk=pk)
    form = ChangeForm(endpoint, **posted(request))
    if form.is_valid():
        with refusals(form):
            actions.change_endpoint(request.user, endpoint, **form.changes())
            messages.success(request, "Saved.")
            return redirect("endpoints:detail", pk)
    return render(request, "endpoints/detail.html", {"endpoint": endpoint, "form": form})


@login_not_required
@require_safe
def image(request: HttpRequest, token: str) -> HttpResponse:
    """For a Label Studio backend, which holds nothing but the signed link."""
    if not (content := image_behind(token)):
        raise Http404
    return HttpResponse(content, content_type=imaging.media_type(content))

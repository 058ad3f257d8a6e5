from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.datasets.models import BROWSING_ROLES
from dropturk.label_import import actions
from dropturk.label_import.models import LabelImport
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import given_or_404, render_tab
from dropturk.web.forms import posted, refusals
from dropturk.web.label_import.forms import LabelFilesForm


def import_or_404(request: Request, pk: int) -> LabelImport:
    return get_object_or_404(LabelImport.objects.visible_to(request.user), pk=pk)


@requires(*BROWSING_ROLES)
def new(request: Request, dataset: int) -> HttpResponse:
    target = given_or_404(request, dataset)
    form = LabelFilesForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            files = form.cleaned_data["label_files"]
            upload = actions.start_import(request.user, target, files, form.options())
            return redirect("label_import:detail", upload.pk)
    return render_tab(request, "label_import/new.html", target, form=form)


@requires(*BROWSING_ROLES)
def detail(request: Request, upload: int) -> HttpResponse:
    found = import_or_404(request, upload)
    report = actions.report_of(request.user, found)
    context = {"upload": found, "dataset": found.dataset, "report": report}
    return render(request, "label_import/detail.html", context)


@requires(*BROWSING_ROLES)
@require_POST
def confirm(request: Request, upload: int) -> HttpResponse:
    actions.confirm_import(request.user, import_or_404(request, upload))
    return redirect("label_import:detail", upload)


@requires(*BROWSING_ROLES)
@require_POST
def discard(request: Request, upload: int) -> HttpResponse:
    found = import_or_404(request, upload)
    actions.discard_import(request.user, found)
    return redirect("label_import:new", found.dataset_id)

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.datasets.models import Dataset
from dropturk.exports import actions
from dropturk.exports.card import counts_of
from dropturk.exports.models import Export
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import barred_because, given_or_404
from dropturk.web.exports.forms import ExportForm
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate


def export_or_404(request: Request, pk: int) -> Export:
    return get_object_or_404(Export.objects.visible_to(request.user), pk=pk)


@requires(Role.ENGINEER)
def index(request: Request) -> HttpResponse:
    exports = Export.objects.visible_to(request.user).select_related("owner")
    page = paginate(request, exports.prefetch_related("datasets").order_by("-pk"))
    context = {
        "page": page,
        "is_built": all(export.is_finished for export in page),
        "datasets": Dataset.objects.given_to(request.user).order_by("name"),
    }
    return render(request, "exports/list.html", context)


@requires(Role.ENGINEER)
def new(request: Request, dataset: int) -> HttpResponse:
    source = given_or_404(request, dataset)
    form = ExportForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            layout, name = form.cleaned_data["format"], form.cleaned_data["name"]
            export = actions.start_export(request.user, [source], layout, form.filters(), name)
            return redirect("exports:detail", export.pk)
    context = {
        "form": form,
        "dataset": source,
        "barred_because": barred_because(request.user, source),
    }
    return render(request, "exports/new.html", context)


@requires(Role.ENGINEER)
def detail(request: Request, export: int) -> HttpResponse:
    found = export_or_404(request, export)
    counts = counts_of(found.card) if found.card else {}
    totals = {unit: sum(counts[unit].values()) for unit in ("Words", "Lines") if unit in counts}
    context = {"export": found, "counts": counts, "totals": totals}
    return render(request, "exports/detail.html", context)


@requires(Role.ENGINEER)
def download(request: Request, export: int) -> FileResponse:
    found = export_or_404(request, export)
    name = f"{slugify(found.name, allow_unicode=True) or 'export'}-{found.format}.zip"
    return FileResponse(actions.download(request.user, found), as_attachment=True, filename=name)


@requires(Role.ENGINEER)
@require_POST
def delete(request: Request, export: int) -> HttpResponse:
    actions.delete_export(request.user, export_or_404(request, export))
    messages.success(request, "The export is deleted.")
    return redirect("exports:list")

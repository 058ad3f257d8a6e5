"""A data set's field labels: their list, import and export."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from dropturk.datasets.models import BROWSING_ROLES, Origin
from dropturk.fields import examples, exporting, importing
from dropturk.jobs import field_labels
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import barred_because, given_or_404
from dropturk.web.fields.forms import ImportForm
from dropturk.web.fields.views import template_or_404
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate


@requires(*BROWSING_ROLES)
def of_dataset(request: Request, template: int, dataset: int) -> HttpResponse:
    design, found = template_or_404(template), given_or_404(request, dataset)
    form = ImportForm(request.user, **posted(request))
    if form.is_valid():
        with refusals(form):
            _tell(
                request, importing.import_labels(request.user, design, found, **form.cleaned_data)
            )
            return redirect("fields:labels", template, dataset)
    page = paginate(
        request, examples.labelled(request.user, design, [found]).select_related("document")
    )
    labels = field_labels.labels_of(design, [each.pk for each in page])
    context = {
        "template": design,
        "dataset": found,
        "form": form,
        "page": page,
        "rows": [(row, labels[row.pk], Origin(labels[row.pk].origin).label) for row in page],
        "formats": exporting.FORMATS,
        "barred_because": barred_because(request.user, found),
    }
    return render(request, "fields/labels.html", context)


def _tell(request: Request, report: importing.Report) -> None:
    said = f"Labelled {report.labelled:,} page{pluralize(report.labelled)}."
    if report.unchanged:
        said += f" {report.unchanged:,} had these labels already."
    if report.reviewed:
        said += f" {report.reviewed:,} kept a reviewer's label."
    messages.success(request, said)
    if report.unmatched:
        count = f"{len(report.unmatched):,} file{pluralize(len(report.unmatched))}"
        messages.warning(request, f"Left out {count}. For the first, {report.unmatched[0]}.")


@requires(*BROWSING_ROLES)
def export(request: Request, template: int, dataset: int) -> HttpResponseBase:
    design, found = template_or_404(template), given_or_404(request, dataset)
    return exporting.export_labels(request.user, design, found, request.GET.get("format", "json"))

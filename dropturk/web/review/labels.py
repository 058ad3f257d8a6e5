"""Finding any label, tracing it to its answers, and correcting it."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import BROWSING_ROLES, Crop, CropImage, Dataset, Label
from dropturk.datasets.page_edits import FINAL_ORIGINS
from dropturk.jobs import review
from dropturk.jobs.stats.disputes import Candidate, decisions, lines_around, trace
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import given_or_404, render_tab
from dropturk.web.downloads import csv_download
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate_roughly
from dropturk.web.redirects import go_back
from dropturk.web.review.forms import GoldForm, LabelFilter, VerdictForm

LABELS_A_PAGE = 60
CSV_COLUMNS = {
    "crop": "pk",
    "document": "crop__document__name",
    "page": "crop__page__number",
    "text": "text",
    "flag": "flag",
    "origin": "origin",
    "confidence": "confidence",
    "gold": "is_gold",
}


def searched(request: Request, dataset: Dataset) -> LabelFilter:
    labels = Label.objects.visible_to(request.user).filter(crop__document__dataset=dataset)
    return LabelFilter(request.GET, labels.order_by("crop__document", "crop"))


def results(search: LabelFilter) -> QuerySet[Label]:
    """A filter that makes no sense finds nothing: ignoring it would find too much."""
    return search.qs if search.is_valid() else Label.objects.none()


@requires(*BROWSING_ROLES)
def search(request: Request, dataset: int) -> HttpResponseBase:
    data = given_or_404(request, dataset)
    query = searched(request, data)
    found = results(query)
    if "csv" in request.GET:
        documents = found.order_by().values_list("crop__document", flat=True).distinct()
        record_seen(request.user, documents, "exported")
        rows = found.values_list(*CSV_COLUMNS.values()).iterator()
        return csv_download("labels.csv", list(CSV_COLUMNS), rows)
    page = paginate_roughly(request, found.select_related("crop"), LABELS_A_PAGE)
    record_seen(request.user, (label.crop.document_id for label in page))
    images = CropImage.objects.in_bulk([label.pk for label in page])
    return render_tab(
        request,
        "review/search.html",
        data,
        form=query.form,
        page=page,
        labels=[(label, images.get(label.pk)) for label in page],
        gold_origins=FINAL_ORIGINS,
    )


@require_POST
@requires(Role.MANAGER)
def set_gold(request: Request, dataset: int) -> HttpResponse:
    data = given_or_404(request, dataset)
    found = results(searched(request, data))
    form = GoldForm(found, request.POST)
    if not form.is_valid():
        raise Refused("Some of those labels have changed. Look at them again.")
    labels = found if form.cleaned_data["everything"] else form.cleaned_data["crops"]
    if not labels.exists():
        raise Refused("Tick at least one label first.")
    is_gold = form.cleaned_data["is_gold"]
    if not (changed := review.set_gold(request.user, labels, is_gold)):
        raise Refused("Only reviewed and imported labels can be gold. Open one to review it.")
    are = "label is" if changed == 1 else "labels are"
    messages.success(request, f"{changed:,} {are} {'now' if is_gold else 'no longer'} gold.")
    return go_back(request, "review:search", dataset)


@requires(*BROWSING_ROLES)
def detail(request: Request, crop: int) -> HttpResponse:
    crops = Crop.objects.visible_to(request.user).select_related(
        "document__dataset", "page", "image", "label", "read_by"
    )
    found = get_object_or_404(crops, pk=crop)
    label = getattr(found, "label", None)
    initial = {"text": label.text, "flag": label.flag} if label else {}
    form = VerdictForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            review.correct(request.user, found, **form.verdict())
            messages.success(request, "The label is saved as reviewed.")
            return redirect("review:label", crop)
    record_seen(request.user, [found.document_id])
    context = {
        "word": found,
        "label": label,
        "models_reading": Candidate(found.reading),
        "line": lines_around([found]).get(found.pk),
        "answers": trace(found),
        "decisions": decisions(found),
        "form": form,
        "gold_origins": FINAL_ORIGINS,
    }
    return render(request, "review/label.html", context)

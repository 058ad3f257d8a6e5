"""Finding any label, tracing it to its answers, and correcting it."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import BROWSING_ROLES, Crop, CropImage, Dataset, Document, Flag, Label
from dropturk.jobs.actions import review
from dropturk.jobs.models import Decision
from dropturk.jobs.reports.disputes import Candidate, decisions, lines_around, trace
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import given_or_404, render_tab
from dropturk.web.downloads import csv_download
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate_roughly
from dropturk.web.redirects import go_back
from dropturk.web.review.forms import GoldForm, LabelFilter, VerdictForm

LABELS_A_PAGE = 60
SAVED = "The label is saved as reviewed."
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
    documents = Document.objects.visible_to(request.user).filter(dataset=dataset)
    return LabelFilter(request.GET, documents)


def results(search: LabelFilter) -> QuerySet[Label]:
    """A filter that makes no sense finds nothing: ignoring it would find too much."""
    return search.qs if search.is_valid() else Label.objects.none()


@requires(*BROWSING_ROLES)
def search(request: Request, dataset: int) -> HttpResponseBase:
    data = given_or_404(request, dataset)
    query = searched(request, data)
    if "csv" in request.GET:
        found = results(query)
        documents = found.order_by().values_list("crop__document", flat=True).distinct()
        record_seen(request.user, documents, "exported")
        rows = found.values_list(*CSV_COLUMNS.values()).iterator()
        return csv_download("labels.csv", list(CSV_COLUMNS), rows)
    parts = query.parts() if query.is_valid() else []
    page = paginate_roughly(request, Label.objects.select_related("crop"), LABELS_A_PAGE, parts)
    record_seen(request.user, (label.crop.document_id for label in page))
    images = CropImage.objects.in_bulk([label.pk for label in page])
    return render_tab(
        request,
        "review/search.html",
        data,
        form=query.form,
        page=page,
        labels=[(label, images.get(label.pk)) for label in page],
        gold_origins=Decision.TRUSTED_ORIGINS,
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
    form = VerdictForm(initial=initial | {"seen_rotation": found.rotation}, **posted(request))
    if form.is_valid():
        with refusals(form):
            seen = form.cleaned_data["seen_rotation"]
            review.correct(request.user, found, **form.verdict(), seen_rotation=seen)
            is_rotation = form.cleaned_data["flag"] == Flag.MISORIENTED
            messages.success(request, after_rotation(found) if is_rotation else SAVED)
            return redirect("review:label", crop)
    record_seen(request.user, [found.document_id])
    context = {
        "word": found,
        "label": label,
        "models_reading": Candidate(found.reading),
        "line": lines_around([found]).get(found.pk),
        "answers": trace(found),
        "decisions": decisions(found),
        "to_take_back": review.decision_to_take_back(found),
        "form": form,
        "gold_origins": Decision.TRUSTED_ORIGINS,
    }
    return render(request, "review/label.html", context)


def after_rotation(crop: Crop) -> str:
    if Label.objects.filter(crop=crop).exists():
        return "The crop lay that way already, so its label is unchanged."
    if task := crop.tasks.unfinished().select_related("job").first():
        return f"The crop is rotated and has no label now. It is asked again in {task.job}."
    return "The crop is rotated and has no label now. The next job on its data set will ask it."


@require_POST
@requires(*BROWSING_ROLES)
def take_back(request: Request, decision: int) -> HttpResponse:
    decisions = Decision.objects.filter(
        crop__document__in=Document.objects.visible_to(request.user)
    )
    found = get_object_or_404(decisions, pk=decision)
    review.take_back(request.user, found)
    messages.success(request, "That is taken back. The crop is as it was before.")
    return redirect("review:label", found.crop_id)

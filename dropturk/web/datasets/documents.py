from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dropturk.audit.actions import record_seen
from dropturk.datasets.models import BROWSING_ROLES, Crop, Document, Page
from dropturk.scans.models import DOUBTFUL
from dropturk.web.access import Request, requires
from dropturk.web.page_view import Mark, image_response
from dropturk.web.paging import paginate
from dropturk.workflows.retention import withdraw_document

READY_CUT_A_PAGE = 200


@requires(*BROWSING_ROLES)
def detail(request: Request, document: int) -> HttpResponse:
    found = get_object_or_404(Document.objects.visible_to(request.user), pk=document)
    record_seen(request.user, [found.pk])
    crops = found.crops.current().select_related("label", "image").order_by("position", "pk")
    context: dict[str, object] = {"document": found}
    if found.pages.exists():
        pages = paginate(request, found.pages.order_by("number"), per_page=1)
        on_page = list(crops.filter(page=pages[0]))
        marks = [mark_of(crop) for crop in on_page]
        context |= {"pages": pages, "page": pages[0], "crops": on_page, "marks": marks}
    else:
        pages = paginate(request, crops, per_page=READY_CUT_A_PAGE)
        context |= {"pages": pages, "crops": pages}
    return render(request, "datasets/document.html", context)


def mark_of(crop: Crop) -> Mark:
    assert crop.quad
    if label := getattr(crop, "label", None):
        return Mark(crop.pk, label.text, crop.quad, "labelled")
    tone = "doubtful" if crop.confidence < DOUBTFUL else "read"
    return Mark(crop.pk, crop.reading, crop.quad, tone)


def visible_page(request: Request, page: int) -> Page:
    documents = Document.objects.visible_to(request.user)
    return get_object_or_404(Page, pk=page, document__in=documents)


@requires(*BROWSING_ROLES)
def go_to_page(request: Request, page: int) -> HttpResponse:
    found = visible_page(request, page)
    query = {"page": found.number}
    return redirect(reverse("datasets:document", args=[found.document_id], query=query))


@requires(*BROWSING_ROLES)
def image(request: Request, page: int) -> HttpResponse:
    found = visible_page(request, page)
    record_seen(request.user, [found.document_id])
    return image_response(found.image)


@require_POST
@requires(*BROWSING_ROLES)
def withdraw(request: Request, document: int) -> HttpResponse:
    found = get_object_or_404(Document.objects.visible_to(request.user), pk=document)
    withdraw_document(request.user, found)
    messages.success(request, "The document is withdrawn, with everything made from it.")
    return redirect("datasets:detail", found.dataset_id)

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from dropturk.audit.actions import record_seen
from dropturk.datasets import ready_cut
from dropturk.datasets.models import BROWSING_ROLES, Crop, Document, Page
from dropturk.scans.models import DOUBTFUL
from dropturk.web.access import Request, requires
from dropturk.web.page_view import Mark, image_response
from dropturk.web.paging import paginate
from dropturk.workflows.erasure_counts import withdrawal_of
from dropturk.workflows.retention import withdraw_document
from ocr_bridge.formats.text import LONGEST_WORD

READY_CUT_A_PAGE = 200


def visible_document(request: Request, document: int) -> Document:
    return get_object_or_404(Document.objects.visible_to(request.user), pk=document)


@requires(*BROWSING_ROLES)
def detail(request: Request, document: int) -> HttpResponse:
    found = visible_document(request, document)
    record_seen(request.user, [found.pk])
    crops = (
        found.crops.current().select_related("label", "image").order_by("line", "position", "pk")
    )
    others = Document.objects.visible_to(request.user).filter(dataset=found.dataset_id)
    others = others.exclude(kind=Document.Kind.ARCHIVE).order_by("pk")
    context: dict[str, object] = {
        "document": found,
        "previous": others.filter(pk__lt=found.pk).last(),
        "next": others.filter(pk__gt=found.pk).first(),
        "is_ready_cut": found.kind in Document.READY_CUT and found.is_finished,
        "looks_like_pages": ready_cut.LOOKS_LIKE_PAGES in found.message,
    }
    if found.pages.exists():
        pages = paginate(request, found.pages.order_by("number"), per_page=1)
        shown = list(crops.filter(page=pages[0]))
        context |= {"page": pages[0], "marks": [mark_of(crop) for crop in shown]}
    else:
        pages = paginate(request, crops, per_page=READY_CUT_A_PAGE)
        shown = list(pages)
    context |= {"pages": pages, "crops": shown, "in_lines": any(map(is_long, shown))}
    return render(request, "datasets/document.html", context)


def is_long(crop: Crop) -> bool:
    """Whether it needs a row's whole width. Older imports did not say which boxes were lines."""
    label = getattr(crop, "label", None)
    return crop.is_line or len(label.text if label else crop.reading) > LONGEST_WORD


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


@requires(*BROWSING_ROLES)
def withdraw(request: Request, document: int) -> HttpResponse:
    found = visible_document(request, document)
    withdrawal = withdrawal_of(request.user, found)
    if request.method != "POST":
        context = {"document": found, "withdrawal": withdrawal}
        return render(request, "datasets/withdraw.html", context)
    withdraw_document(request.user, found)
    messages.success(request, f"The document is withdrawn. That erases {withdrawal.erased}.")
    if count := withdrawal.stays_count:
        earlier = f"{count:,} earlier upload{pluralize(count)}"
        messages.warning(request, f"What it had in common with {earlier} is still here.")
    return redirect("datasets:detail", found.dataset_id)


@require_POST
@requires(*BROWSING_ROLES)
def cut_as_pages(request: Request, document: int) -> HttpResponse:
    found = visible_document(request, document)
    ready_cut.cut_as_pages(request.user, found)
    return redirect("datasets:detail", found.dataset_id)

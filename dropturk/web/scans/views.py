from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.scans import actions, results, search
from dropturk.scans.donating import open_programme
from dropturk.scans.models import DOUBTFUL, Scan, ScanPage
from dropturk.web.access import Request, requires
from dropturk.web.forms import file_refusals, posted
from dropturk.web.page_view import Mark, image_response
from dropturk.web.paging import paginate
from dropturk.web.scans.forms import ConsentForm, CorrectionForm, SearchForm, UploadForm
from dropturk.workflows.retention import delete_scan
from ocr_bridge.page import Word

HITS_A_PAGE = 20


def own_scan(request: Request, scan: int) -> Scan:
    return get_object_or_404(Scan.objects.visible_to(request.user), pk=scan)


@requires(Role.SCAN_USER)
def index(request: Request) -> HttpResponse:
    form = UploadForm(**posted(request))
    if form.is_valid():
        scans = []
        for file in form.cleaned_data["uploads"]:
            with file_refusals(request, file):
                scans.append(actions.add_scan(request.user, file, form.cleaned_data.get("model")))
        return redirect("scans:detail", scans[0].pk) if len(scans) == 1 else redirect("scans:list")
    page = paginate(request, Scan.objects.visible_to(request.user).order_by("-pk"))
    is_read = all(scan.is_finished for scan in page)
    return render(request, "scans/list.html", {"form": form, "page": page, "is_read": is_read})


@requires(Role.SCAN_USER)
def detail(request: Request, scan: int) -> HttpResponse:
    found = own_scan(request, scan)
    pages = paginate(request, found.pages.order_by("number"), per_page=1)
    context = {"scan": found, "pages": pages, "results": results.RESULTS}
    if found.pdf:
        marks = marks_on(pages[0], found, search.query_terms(request.GET.get("q", "")))
        context |= {
            "page": pages[0],
            "marks": marks,
            "doubtful": [mark for mark in marks if mark.tone == "doubtful"],
            "consent_form": ConsentForm() if open_programme() else None,
        }
    return render(request, "scans/detail.html", context)


def marks_on(page: ScanPage, scan: Scan, wanted: list[str]) -> list[Mark]:
    boxes = [
        field["box"] for field in scan.fields.values() if field and field["page"] == page.number
    ]

    def tone(word: Word) -> str:
        if search.matches(word.text, wanted):
            return "hit"
        if word.confidence < DOUBTFUL:
            return "doubtful"
        x, y = (sum(axis) / 4 for axis in zip(*word.quad, strict=True))
        in_field = any(left < x < right and top < y < low for left, top, right, low in boxes)
        return "field-found" if in_field else ""

    return [
        Mark(position, word.text, word.quad, tone(word))
        for position, word in page.corrected_words.items()
    ]


@requires(Role.SCAN_USER)
def image(request: Request, scan: int, number: int) -> HttpResponse:
    return image_response(get_object_or_404(own_scan(request, scan).pages, number=number).image)


@require_POST
@requires(Role.SCAN_USER)
def correct(request: Request, scan: int, number: int) -> HttpResponse:
    page = get_object_or_404(own_scan(request, scan).pages, number=number)
    form = CorrectionForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a word on the page, then type what it says.")
    actions.correct_word(request.user, page, **form.cleaned_data)
    return redirect(reverse("scans:detail", args=[scan], query={"page": number}))


@requires(Role.SCAN_USER)
def download(request: Request, scan: int, result: str) -> HttpResponseBase:
    if result not in results.RESULTS:
        raise Http404
    return results.download(own_scan(request, scan), results.RESULTS[result])


@require_POST
@requires(Role.SCAN_USER)
def delete(request: Request, scan: int) -> HttpResponse:
    delete_scan(request.user, own_scan(request, scan))
    messages.success(request, "The scan is deleted.")
    return redirect("scans:list")


@requires(Role.SCAN_USER)
def find(request: Request) -> HttpResponse:
    form = SearchForm(request.GET)
    asked = form.cleaned_data if form.is_valid() else {}
    query, before = asked.get("q", ""), asked.get("before")
    hits = search.search(request.user, query, before=before, limit=HITS_A_PAGE + 1)
    older = hits[HITS_A_PAGE - 1].page.pk if len(hits) > HITS_A_PAGE else None
    context = {"q": query, "hits": hits[:HITS_A_PAGE], "older": older}
    return render(request, "scans/search.html", context)

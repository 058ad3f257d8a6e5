from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.file_types import is_zip
from dropturk.scans import actions, batches, results, search
from dropturk.scans.donating import open_programme
from dropturk.scans.models import Scan, ScanBatch
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.page_view import image_response
from dropturk.web.paging import paginate
from dropturk.web.scans import fields, questions, viewer
from dropturk.web.scans.forms import ConsentForm, CorrectionForm, SearchForm, UploadForm
from dropturk.workflows.retention import delete_scan

HITS_A_PAGE, BATCHES_SHOWN = 20, 3


def own_scan(request: Request, scan: int) -> Scan:
    return get_object_or_404(Scan.objects.visible_to(request.user), pk=scan)


@requires(Role.SCAN_USER)
def index(request: Request) -> HttpResponse:
    form = UploadForm(**posted(request))
    if form.is_valid():
        files, model = form.cleaned_data["uploads"], form.cleaned_data.get("model")
        with refusals(form):
            if len(files) > 1 or is_zip(files[0].name):
                return redirect("scans:batch", batches.add_batch(request.user, files, model).pk)
            return redirect("scans:detail", actions.add_scan(request.user, files[0], model).pk)
    scans = Scan.objects.visible_to(request.user).with_donated().select_related("batch")
    page = paginate(request, scans.select_related("field_template").order_by("-pk"))
    own_batches = ScanBatch.objects.visible_to(request.user)
    # A batch with no scans, such as a damaged zip, could not be reached from any row of the list.
    shown = Q(pk__in=own_batches.order_by("-pk")[:BATCHES_SHOWN]) | ~Exists(
        Scan.objects.filter(batch=OuterRef("pk"))
    )
    latest = list(own_batches.filter(shown).with_progress().order_by("-pk"))
    context = {
        "form": form,
        "page": page,
        "batches": latest,
        "is_read": all(each.is_finished for each in (*page, *latest)),
        "results": results.RESULTS,
        **fields.table(page),
    }
    return render(request, "scans/list.html", context)


@requires(Role.SCAN_USER)
def detail(request: Request, scan: int) -> HttpResponse:
    found = own_scan(request, scan)
    pages = paginate(request, found.pages.order_by("number"), per_page=1)
    donation = found.donation
    context = {
        "scan": found,
        "pages": pages,
        "donation": donation,
        "delete_question": questions.before_deleting(found, donation),
        "withdraw_question": donation and questions.before_withdrawing(donation),
    }
    if found.pdf:
        context |= viewer.context_for(pages[0], found, request.GET.get("q", ""))
        context |= fields.card(found)
        context["consent_form"] = ConsentForm() if open_programme() else None
    return render(request, "scans/detail.html", context)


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
    position = form.cleaned_data["position"]
    if form.cleaned_data["restore"]:
        actions.restore_word(request.user, page, position)
    else:
        actions.correct_word(request.user, page, position, form.cleaned_data["text"])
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

"""A batch's page, and downloading many scans at once."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.scans import bundles, results
from dropturk.scans.models import Scan, ScanBatch
from dropturk.web.access import Request, requires
from dropturk.web.paging import paginate
from dropturk.web.scans import questions
from dropturk.web.scans.forms import DownloadForm
from dropturk.workflows.scan_batches import delete_batch


def own_batch(request: Request, batch: int) -> ScanBatch:
    return get_object_or_404(ScanBatch.objects.visible_to(request.user).with_progress(), pk=batch)


@requires(Role.SCAN_USER)
def detail(request: Request, batch: int) -> HttpResponse:
    found = own_batch(request, batch)
    scans = Scan.objects.filter(batch=found).with_donated()
    if only_failed := "failed" in request.GET:
        scans = scans.filter(status=Status.FAILED)
    context = {
        "batch": found,
        "zips": found.zips.exclude(message="").order_by("pk"),
        "page": paginate(request, scans.order_by("pk")),
        "only_failed": only_failed,
        "question": questions.before_deleting_batch(found),
        "results": results.RESULTS,
    }
    return render(request, "scans/batch.html", context)


@require_POST
@requires(Role.SCAN_USER)
def delete(request: Request, batch: int) -> HttpResponse:
    delete_batch(request.user, own_batch(request, batch))
    messages.success(request, "The batch and its scans are deleted.")
    return redirect("scans:list")


@requires(Role.SCAN_USER)
def download_many(request: Request) -> HttpResponseBase:
    scans = Scan.objects.visible_to(request.user)
    form = DownloadForm(request.GET, scans=scans)
    if not form.is_valid():
        raise Refused("A scan or the format that you chose is no longer there. Choose again.")
    chosen = form.cleaned_data
    if chosen["batch"]:
        scans = scans.filter(batch=own_batch(request, chosen["batch"]))
    if chosen["scan"]:
        scans = scans.filter(pk__in=chosen["scan"])
    return bundles.download_many(scans, results.RESULTS[chosen["format"] or "pdf"])

"""A batch's page, and downloading many scans at once."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.work import Status
from dropturk.scans import bundles, results
from dropturk.scans.models import Scan, ScanBatch
from dropturk.web.access import Request, requires
from dropturk.web.paging import paginate
from dropturk.web.scans import fields, questions
from dropturk.web.scans.selection import chosen_scans
from dropturk.workflows.scan_batches import delete_batch


def own_batch(request: Request, batch: int) -> ScanBatch:
    return get_object_or_404(ScanBatch.objects.visible_to(request.user).with_progress(), pk=batch)


@requires(Role.SCAN_USER)
def detail(request: Request, batch: int) -> HttpResponse:
    found = own_batch(request, batch)
    scans = Scan.objects.filter(batch=found).with_donated().select_related("field_template")
    if only_failed := "failed" in request.GET:
        scans = scans.filter(status=Status.FAILED)
    page = paginate(request, scans.order_by("pk"))
    context = {
        "batch": found,
        "zips": found.zips.exclude(message="").order_by("pk"),
        "page": page,
        "only_failed": only_failed,
        "question": questions.before_deleting_batch(found),
        "results": results.RESULTS,
        **fields.table(page),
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
    scans = chosen_scans(request, request.GET)
    return bundles.download_many(scans, results.RESULTS[request.GET.get("format") or "pdf"])

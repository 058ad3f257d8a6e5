"""The scans that a list's buttons act on."""

from django.http import QueryDict
from django.shortcuts import get_object_or_404

from dropturk.base.errors import Refused
from dropturk.scans.models import Scan, ScanBatch, ScanQuerySet
from dropturk.web.access import Request
from dropturk.web.scans.forms import DownloadForm


def chosen_scans(request: Request, data: QueryDict) -> ScanQuerySet:
    """The ticked ones, or else all of the batch, or else all that the person has."""
    scans = Scan.objects.visible_to(request.user)
    form = DownloadForm(data, scans=scans)
    if not form.is_valid():
        raise Refused("A scan or the format that you chose is no longer there. Choose again.")
    if batch := form.cleaned_data["batch"]:
        scans = scans.filter(
            batch=get_object_or_404(ScanBatch.objects.visible_to(request.user), pk=batch)
        )
    if ticked := form.cleaned_data["scan"]:
        scans = scans.filter(pk__in=ticked)
    return scans

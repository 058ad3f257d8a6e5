from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Dataset
from dropturk.scans import donating
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.scans.forms import ConsentForm, ProgrammeForm
from dropturk.web.scans.views import own_scan
from dropturk.workflows.retention import withdraw_donation


@require_POST
@requires(Role.SCAN_USER)
def donate(request: Request, scan: int) -> HttpResponse:
    found = own_scan(request, scan)
    if not ConsentForm(request.POST).is_valid():
        raise Refused("Tick the box to donate this scan.")
    donating.donate(request.user, found)
    messages.success(request, "Thank you. Corrections will appear here as people make them.")
    return redirect("scans:detail", scan)


@require_POST
@requires(Role.SCAN_USER)
def withdraw(request: Request, scan: int) -> HttpResponse:
    withdraw_donation(request.user, own_scan(request, scan))
    messages.success(request, "The donation is withdrawn. Only you can see this scan.")
    return redirect("scans:detail", scan)


@requires(Role.MANAGER)
def programme(request: Request) -> HttpResponse:
    form = ProgrammeForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            donating.start_programme(request.user, form.cleaned_data["pool"])
            return redirect("scans:donations")
    current = donating.open_programme()
    is_given = current and Dataset.objects.given_to(request.user).contains(current.dataset)
    context = {"form": form, "programme": current, "is_given": is_given}
    return render(request, "scans/donations.html", context)

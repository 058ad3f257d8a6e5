from collections.abc import Callable
from datetime import datetime

from django.contrib import messages
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.datasets.actions import give_dataset, set_unit
from dropturk.datasets.models import Dataset
from dropturk.web.access import Request, requires
from dropturk.web.datasets.forms import ExpiryForm, ReclassifyForm, StaffForm, UnitForm
from dropturk.web.datasets.pages import render_tab
from dropturk.web.forms import posted, refusals
from dropturk.workflows.erasure_counts import erased_with
from dropturk.workflows.reclassify import reclassify
from dropturk.workflows.retention import set_expiry

SECTIONS: dict[str, tuple[type[Form], Callable[..., None]]] = {
    "privacy": (ReclassifyForm, reclassify),
    "staff": (StaffForm, give_dataset),
    "unit": (UnitForm, set_unit),
    "expiry": (ExpiryForm, set_expiry),
}


@requires(Role.MANAGER, Role.ADMIN)
def edit(request: Request, dataset: int) -> HttpResponse:
    found = get_object_or_404(Dataset.objects.visible_to(request.user), pk=dataset)
    initial = {
        "privacy": found.privacy,
        "staff": found.staff.all(),
        "unit": found.unit,
        "expires_at": found.expires_at,
    }
    forms = {}
    for name, (form_class, action) in SECTIONS.items():
        sent = posted(request) if request.GET.get("save") == name else {}
        form = forms[name] = form_class(initial=initial, **sent)
        if form.is_valid():
            if form.cleaned_data.get("expires_at") and "confirmed" not in request.POST:
                return ask_about_expiry(request, found, form.cleaned_data["expires_at"])
            with refusals(form):
                action(request.user, found, **form.cleaned_data)
                messages.success(request, "Saved.")
                is_kept = Dataset.objects.visible_to(request.user).contains(found)
                return redirect(request.path if is_kept else "datasets:list")
    return render_tab(request, "datasets/settings.html", found, forms=forms)


def ask_about_expiry(request: Request, dataset: Dataset, expires_at: datetime) -> HttpResponse:
    return render_tab(
        request,
        "datasets/expire.html",
        dataset,
        expires_at=expires_at,
        typed=expires_at.isoformat(),
        is_past=expires_at <= timezone.now(),
        erased=erased_with(dataset.documents.current()),
    )

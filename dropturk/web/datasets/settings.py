from collections.abc import Callable

from django.contrib import messages
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from dropturk.accounts.models import Role
from dropturk.datasets.actions import give_dataset
from dropturk.datasets.models import Dataset
from dropturk.web.access import Request, requires
from dropturk.web.datasets.forms import ExpiryForm, ReclassifyForm, StaffForm
from dropturk.web.datasets.pages import render_tab
from dropturk.web.forms import posted, refusals
from dropturk.workflows.reclassify import reclassify
from dropturk.workflows.retention import set_expiry

SECTIONS: dict[str, tuple[type[Form], Callable[..., None]]] = {
    "privacy": (ReclassifyForm, reclassify),
    "staff": (StaffForm, give_dataset),
    "expiry": (ExpiryForm, set_expiry),
}


@requires(Role.MANAGER, Role.ADMIN)
def edit(request: Request, dataset: int) -> HttpResponse:
    found = get_object_or_404(Dataset.objects.visible_to(request.user), pk=dataset)
    initial = {"privacy": found.privacy, "staff": found.staff.all(), "expires_at": found.expires_at}
    forms = {}
    for name, (form_class, action) in SECTIONS.items():
        sent = posted(request) if request.GET.get("save") == name else {}
        form = forms[name] = form_class(initial=initial, **sent)
        if form.is_valid():
            with refusals(form):
                action(request.user, found, **form.cleaned_data)
                messages.success(request, "Saved.")
                is_kept = Dataset.objects.visible_to(request.user).contains(found)
                return redirect(request.path if is_kept else "datasets:list")
    return render_tab(request, "datasets/settings.html", found, forms=forms)

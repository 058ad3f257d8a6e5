"""The words held back from a job's crowd, for a manager to release or deal with."""

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import Document
from dropturk.jobs.dispatch import holds_in
from dropturk.marketplaces import actions
from dropturk.quality.sensitive import Detail
from dropturk.web.access import Request, requires
from dropturk.web.jobs.pages import job_or_404, render_tab
from dropturk.web.paging import paginate


@requires(Role.MANAGER)
def held(request: Request, job: int) -> HttpResponse:
    found = job_or_404(request, job)
    holds = holds_in(found).filter(crop__document__in=Document.objects.visible_to(request.user))
    counts = dict(holds.values_list("looks_like").annotate(Count("pk")))
    if (kind := request.GET.get("kind", "")) in counts:
        holds = holds.filter(looks_like=kind)
    elif kind:
        return redirect("crowds:held", job)
    if request.method == "POST":
        if not (kind and "all" in request.POST):
            try:
                holds = forms.ModelMultipleChoiceField(holds).clean(request.POST.getlist("word"))
            except forms.ValidationError:
                raise Refused("Tick the words to release, from those still held.") from None
        count = actions.release(request.user, found, holds)
        messages.success(request, f"Released {count:,} word{pluralize(count)}.")
        return redirect(request.get_full_path())
    in_order = holds.order_by("crop__page", "crop__line", "crop__position", "pk")
    page = paginate(request, in_order.select_related("crop__image", "crop__label"), 100)
    record_seen(request.user, (hold.crop.document_id for hold in page))
    kinds = [(detail, counts[detail]) for detail in Detail if detail in counts]
    return render_tab(request, "crowds/held.html", found, page=page, kinds=kinds, chosen=kind)

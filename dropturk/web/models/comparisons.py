from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.datasets.models import Document
from dropturk.training import actions
from dropturk.training.comparing import confusions
from dropturk.training.models import Comparison
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.models.forms import ComparisonForm
from dropturk.web.paging import paginate

MOST_CONFUSIONS = 12
KINDS = {
    "fixed": Q(challenger=F("label")),
    "broken": Q(incumbent=F("label")),
    "both": ~Q(challenger=F("label")) & ~Q(incumbent=F("label")),
}


@requires(Role.ENGINEER)
def index(request: Request) -> HttpResponse:
    initial: dict[str, object] = {"datasets": request.GET.getlist("dataset")}
    if model := request.GET.get("model"):
        initial["challenger"] = model
    form = ComparisonForm(request.user, initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            comparison = actions.start_comparison(request.user, **form.cleaned_data)
            return redirect("models:comparison", comparison.pk)
    earlier = Comparison.objects.visible_to(request.user).select_related("challenger", "incumbent")
    page = paginate(request, earlier.prefetch_related("datasets").order_by("-pk"))
    return render(request, "models/comparisons.html", {"form": form, "page": page})


@requires(Role.ENGINEER)
def detail(request: Request, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison.objects.visible_to(request.user), pk=pk)
    misread = comparison.misreadings.filter(
        crop__document__in=Document.objects.visible_to(request.user)
    )
    kind = next((kind for kind in KINDS if kind == request.GET.get("show")), "fixed")
    page = paginate(
        request, misread.filter(KINDS[kind]).select_related("crop__image").order_by("pk")
    )
    record_seen(request.user, [row.crop.document_id for row in page])
    new, old = (
        confusions(misread.values_list("label", side)) for side in ("challenger", "incumbent")
    )
    context = {
        "comparison": comparison,
        "kind": kind,
        "counts": {name: misread.filter(which).count() for name, which in KINDS.items()},
        "page": page,
        "confusions": [
            (*pair, new[pair], old[pair]) for pair, _ in (new | old).most_common(MOST_CONFUSIONS)
        ],
    }
    return render(request, "models/comparison.html", context)

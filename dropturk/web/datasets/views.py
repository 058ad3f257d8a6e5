from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import barrier
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.datasets import actions
from dropturk.datasets.models import BROWSING_ROLES, Crop, Dataset
from dropturk.datasets.stats import counts_of
from dropturk.web.access import Request, requires
from dropturk.web.datasets.forms import DatasetForm, UploadForm
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate

ROLES = [*BROWSING_ROLES, Role.ADMIN]


@requires(*ROLES)
def index(request: Request) -> HttpResponse:
    datasets = Dataset.objects.visible_to(request.user).order_by("-pk")
    page = paginate(request, datasets.annotate(files=Count("documents")))
    context = {"page": page, "may_create": request.user.has_role(*BROWSING_ROLES)}
    return render(request, "datasets/list.html", context)


@requires(*BROWSING_ROLES)
def new(request: Request) -> HttpResponse:
    form = DatasetForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            dataset = actions.create_dataset(request.user, **form.cleaned_data)
            return redirect("datasets:detail", dataset.pk)
    return render(request, "datasets/new.html", {"form": form})


@requires(*ROLES)
def detail(request: Request, dataset: int) -> HttpResponse:
    user = request.user
    found = get_object_or_404(Dataset.objects.visible_to(user), pk=dataset)
    documents = found.documents.visible_to(user).order_by("-pk")
    if "failed" in request.GET:
        documents = documents.filter(status=Status.FAILED)
    words = Crop.objects.current().filter(document=OuterRef("pk")).values("document")
    counted = documents.annotate(words=Subquery(words.annotate(n=Count("pk")).values("n")))
    is_given = Dataset.objects.given_to(user).contains(found)
    context = {
        "dataset": found,
        "counts": counts_of(found),
        "page": paginate(request, counted),
        "form": UploadForm(),
        "is_given": is_given,
        "is_manager": is_given and user.has_role(Role.MANAGER),
        "is_engineer": is_given and user.has_role(Role.ENGINEER),
        "jobs": found.jobs.visible_to(user).order_by("-pk")[:10],
        "barrier": found.documents.exclude(uploader=user).exists()
        and barrier(found.privacy, user=user),
    }
    return render(request, "datasets/detail.html", context)


@require_POST
@requires(*BROWSING_ROLES)
def upload(request: Request, dataset: int) -> HttpResponse:
    found = get_object_or_404(Dataset.objects.given_to(request.user), pk=dataset)
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refused("Choose at least one file.")
    repeats = 0
    for file in form.cleaned_data["uploads"]:
        try:
            _, is_new = actions.add_document(request.user, found, file, form.cleaned_data["kind"])
            repeats += not is_new
        except Refused as reason:
            messages.error(request, f"{file.name}: {reason}")
    if repeats:
        messages.info(
            request, f"{repeats} {pluralize(repeats, 'file was,files were')} here already."
        )
    return redirect("datasets:detail", dataset)

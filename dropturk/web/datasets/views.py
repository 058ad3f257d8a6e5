from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.datasets import actions
from dropturk.datasets.models import BROWSING_ROLES, Crop, Dataset, Document
from dropturk.datasets.ready_cut import LOOKS_LIKE_PAGES
from dropturk.datasets.stats import counts_of
from dropturk.jobs.reports.stages import followed_jobs, stage
from dropturk.web.access import Request, requires
from dropturk.web.datasets.forms import DatasetForm, UploadForm
from dropturk.web.datasets.pages import given_or_404, render_tab
from dropturk.web.forms import file_refusals, posted, refusals
from dropturk.web.paging import paginate

ROLES = [*BROWSING_ROLES, Role.ADMIN]
JOBS_SHOWN = 5


@requires(*ROLES)
def index(request: Request) -> HttpResponse:
    datasets = Dataset.objects.visible_to(request.user).order_by("-pk")
    unpacked = Q(documents__kind=Document.Kind.ARCHIVE, documents__status=Status.DONE)
    files = Count("documents", filter=~unpacked & Q(documents__is_withdrawn=False))
    page = paginate(request, datasets.annotate(files=files))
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
    jobs = followed_jobs(user).filter(dataset=found).order_by("-pk")[:JOBS_SHOWN]
    counts = counts_of(found)
    return render_tab(
        request,
        "datasets/detail.html",
        found,
        counts=counts,
        is_cut=not counts.unfinished,
        page=paginate(request, counted),
        form=UploadForm(),
        rows=[(job, stage(job)) for job in jobs] if user.has_role(Role.MANAGER) else [],
    )


@require_POST
@requires(*BROWSING_ROLES)
def upload(request: Request, dataset: int) -> HttpResponse:
    found = given_or_404(request, dataset)
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refused("Choose at least one file.")
    kind, repeats, is_mistaken = form.cleaned_data["kind"], 0, False
    for file in form.cleaned_data["uploads"]:
        with file_refusals(request, file):
            document, is_new = actions.add_document(request.user, found, file, kind)
            repeats += not is_new
            is_mistaken |= kind == Document.Kind.PAGES and LOOKS_LIKE_PAGES in document.message
    if is_mistaken:
        messages.warning(
            request,
            "Some were uploaded before as ready-cut crops. "
            "Open each one and choose “Cut as whole pages”.",
        )
    if repeats:
        messages.info(
            request, f"{repeats} {pluralize(repeats, 'file was,files were')} here already."
        )
    return redirect("datasets:detail", dataset)

"""A data set's field labels, and one page's: where disputes are decided and labels corrected."""

from collections import defaultdict

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST
from msgspec import structs

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Origin, Page
from dropturk.fields import examples, exporting, importing
from dropturk.jobs import field_labels
from dropturk.jobs.actions import fields as review
from dropturk.jobs.kinds.fields import values_of
from dropturk.jobs.models import Task, Template
from dropturk.quality.fields import agree
from dropturk.quality.tallies import worker_accuracy
from dropturk.web.access import Request, requires
from dropturk.web.datasets.pages import barred_because, given_or_404
from dropturk.web.fields.editing import Row, edited, editor
from dropturk.web.fields.forms import ImportForm
from dropturk.web.fields.views import template_or_404
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate


@requires(*BROWSING_ROLES)
def of_dataset(request: Request, template: int, dataset: int) -> HttpResponse:
    design, found = template_or_404(template), given_or_404(request, dataset)
    form = ImportForm(request.user, **posted(request))
    if form.is_valid():
        with refusals(form):
            _tell(
                request, importing.import_labels(request.user, design, found, **form.cleaned_data)
            )
            return redirect("fields:labels", template, dataset)
    page = paginate(
        request, examples.labelled(request.user, design, [found]).select_related("document")
    )
    labels = field_labels.labels_of(design, [each.pk for each in page])
    context = {
        "template": design,
        "dataset": found,
        "form": form,
        "page": page,
        "rows": [(row, labels[row.pk], Origin(labels[row.pk].origin).label) for row in page],
        "formats": exporting.FORMATS,
        "barred_because": barred_because(request.user, found),
    }
    return render(request, "fields/labels.html", context)


def _tell(request: Request, report: importing.Report) -> None:
    said = f"Labelled {report.labelled:,} page{pluralize(report.labelled)}."
    if report.unchanged:
        said += f" {report.unchanged:,} had these labels already."
    if report.reviewed:
        said += f" {report.reviewed:,} kept a reviewer's label."
    messages.success(request, said)
    if report.unmatched:
        count = f"{len(report.unmatched):,} file{pluralize(len(report.unmatched))}"
        messages.warning(request, f"Left out {count}. For the first, {report.unmatched[0]}.")


@requires(*BROWSING_ROLES)
def export(request: Request, template: int, dataset: int) -> HttpResponseBase:
    design, found = template_or_404(template), given_or_404(request, dataset)
    return exporting.export_labels(request.user, design, found, request.GET.get("format", "json"))


def page_or_404(user: User, page: int) -> Page:
    pages = examples.visible_pages(user, Dataset.objects.given_to(user))
    return get_object_or_404(pages.select_related("document__dataset"), pk=page)


@requires(*BROWSING_ROLES)
def of_page(request: Request, template: int, page: int) -> HttpResponse:
    design, found = template_or_404(template), page_or_404(request.user, page)
    waiting = found.tasks.filter(job__template__name=design.name, state=Task.State.REVIEW).first()
    is_manager = request.user.has_role(Role.MANAGER)
    label = field_labels.labels_of(design, [found.pk]).get(found.pk)
    decision = label.decision if label and label.decision and label.decision.is_trusted else None
    if request.method == "POST":
        read = field_labels.read_page(found)
        sent = [value for _, value in edited(request.POST, design.field_schema, read) if value.text]
        values = field_labels.with_places(read, sent)
        is_gold = "is_gold" in request.POST if is_manager else None
        try:
            review.decide(request.user, design, found, values, is_gold=is_gold, seen=_seen(request))
        except Refused as reason:
            if _seen(request) != (decision.pk if decision else 0):
                raise  # They must see the other reviewer's label before they overrule it.
            messages.error(request, str(reason))
            rows = [Row(value) for value in sent]
        else:
            messages.success(request, "The label is saved.")
            if waiting and is_manager:
                return redirect("review:queue", waiting.job_id)
            return redirect("fields:page", template, page)
    else:
        is_gold = bool(label and label.is_gold)
        stored = [Row(value) for value in label.values] if label else []
        rows = _disputed(design, waiting) if waiting else stored
    record_seen(request.user, [found.document_id])
    context = {
        "template": design,
        "page": found,
        "label": label,
        "origin": label and Origin(label.origin).label,
        "decision": decision,
        "is_gold": is_gold,
        "waiting": waiting,
        "is_manager": is_manager,
        **editor(design.field_schema, rows),
    }
    return render(request, "fields/page.html", context)


def _seen(request: Request) -> int:
    """The id of the decision that the form was showing, or 0."""
    given = request.POST.get("seen", "")
    return int(given) if given.isdecimal() and len(given) < 19 else 0


def _disputed(template: Template, task: Task) -> list[Row]:
    """Each value that anyone gave, filled in with the likeliest answer."""
    records = {record.worker_id: record for record in task.job.worker_records.all()}
    counted = task.answers.counted().select_related("worker", "lease").order_by("pk")
    answers = [a for a in counted if not (records[a.worker_id].is_paused or a.fell_for_plant)]
    trust = [worker_accuracy(records[answer.worker_id].tally) for answer in answers]
    rows = []
    for verdict in agree(template.field_schema, list(map(values_of, answers)), trust):
        given, backers = verdict.question.given, defaultdict(list)
        for voter, answer in enumerate(answers):
            backers[given[voter].text if voter in given else ""].append(str(answer.worker))
        opinions = [(text, ", ".join(names)) for text, names in backers.items()]
        value = verdict.value or structs.replace(next(iter(given.values())), text="")
        rows.append(Row(value, not verdict.has_majority, opinions if len(opinions) > 1 else []))
    return rows


@require_POST
@requires(*BROWSING_ROLES)
def take_back(request: Request, template: int, page: int) -> HttpResponse:
    design, found = template_or_404(template), page_or_404(request.user, page)
    review.take_back(request.user, design, found, _seen(request))
    messages.success(request, "That decision is taken back.")
    return redirect("fields:page", template, page)

"""One page's fields: where disputes are decided and labels corrected."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from msgspec import structs

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Origin, Page
from dropturk.fields import examples
from dropturk.jobs import field_labels
from dropturk.jobs.actions import fields as review
from dropturk.jobs.field_labels import FieldLabel
from dropturk.jobs.kinds.fields import values_of
from dropturk.jobs.models import FieldDecision, Task, Template
from dropturk.quality.fields import agree
from dropturk.quality.tallies import worker_accuracy
from dropturk.web.access import Request, requires
from dropturk.web.fields.editing import Row, edited, editor
from dropturk.web.fields.views import template_or_404


@dataclass(frozen=True)
class PageFields:
    """Where one page stands under a template."""

    template: Template
    page: Page
    label: FieldLabel | None
    # Its task, if that is in review.
    waiting: Task | None

    @property
    def decision(self) -> FieldDecision | None:
        """A reviewer's or an import's, which can be taken back."""
        decision = self.label.decision if self.label else None
        return decision if decision and decision.is_trusted else None

    def rows(self) -> list[Row]:
        if self.waiting:
            return _disputed(self.template, self.waiting)
        return [Row(value) for value in self.label.values] if self.label else []


def page_or_404(user: User, page: int) -> Page:
    pages = examples.visible_pages(user, Dataset.objects.given_to(user))
    return get_object_or_404(pages.select_related("document__dataset"), pk=page)


@requires(*BROWSING_ROLES)
def detail(request: Request, template: int, page: int) -> HttpResponse:
    design, found = template_or_404(template), page_or_404(request.user, page)
    waiting = found.tasks.filter(job__template__name=design.name, state=Task.State.REVIEW).first()
    label = field_labels.labels_of(design, [found.pk]).get(found.pk)
    fields = PageFields(design, found, label, waiting)
    if request.method == "POST":
        return _save(request, fields)
    return _show(request, fields, fields.rows(), is_gold=bool(label and label.is_gold))


def _save(request: Request, fields: PageFields) -> HttpResponse:
    template, page, seen = fields.template, fields.page, _seen(request)
    is_manager = request.user.has_role(Role.MANAGER)
    read = field_labels.read_page(page)
    sent = [value for _, value in edited(request.POST, template.field_schema, read) if value.text]
    values = field_labels.with_places(read, sent)
    is_gold = "is_gold" in request.POST if is_manager else None
    try:
        review.decide(request.user, template, page, values, is_gold=is_gold, seen=seen)
    except Refused as reason:
        if seen != (fields.decision.pk if fields.decision else 0):
            raise  # They must see the other reviewer's label before they overrule it.
        messages.error(request, str(reason))
        return _show(request, fields, [Row(value) for value in sent], is_gold=bool(is_gold))
    messages.success(request, "The label is saved.")
    if fields.waiting and is_manager:
        return redirect("review:queue", fields.waiting.job_id)
    return redirect("fields:page", template.pk, page.pk)


def _show(request: Request, fields: PageFields, rows: list[Row], *, is_gold: bool) -> HttpResponse:
    record_seen(request.user, [fields.page.document_id])
    context = {
        "template": fields.template,
        "page": fields.page,
        "label": fields.label,
        "origin": fields.label and Origin(fields.label.origin).label,
        "decision": fields.decision,
        "is_gold": is_gold,
        "waiting": fields.waiting,
        "is_manager": request.user.has_role(Role.MANAGER),
        **editor(fields.template.field_schema, rows),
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

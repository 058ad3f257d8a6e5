from dataclasses import asdict
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from dropturk.accounts.models import Role
from dropturk.datasets.models import Dataset
from dropturk.jobs.actions import templating
from dropturk.jobs.answers import Receipt
from dropturk.jobs.dispatch import Supply
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.palettes import propose_palette
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Job, Template
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.task_templates.forms import ExamplesForm, TemplateForm
from dropturk.web.workbench import protocol
from dropturk.web.workbench.screen import render_workbench
from dropturk.web.workbench.views import credentials, signed_in_wiring


@requires(Role.MANAGER)
def template_list(request: Request) -> HttpResponse:
    templates = sorted(templating.all_templates(), key=lambda template: template.is_archived)
    rows = [(template, KINDS[template.kind]) for template in templates]
    return render(request, "task_templates/list.html", {"rows": rows})


@requires(Role.MANAGER)
def detail(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    jobs = Job.objects.visible_to(request.user).filter(template__name=template.name)
    context = {
        "template": template,
        "kind": KINDS[template.kind],
        "examples": template.examples.visible_to(request.user),
        "flags": [template.flag_labels[flag] for flag in template.flags],
        "versions": Template.objects.filter(name=template.name).order_by("-version"),
        "jobs": jobs.select_related("template").order_by("-pk"),
    }
    return render(request, "task_templates/detail.html", context)


@requires(Role.MANAGER)
def new(request: Request) -> HttpResponse:
    if (kind := request.GET.get("kind", "")) not in KINDS:
        return render(request, "task_templates/kinds.html", {"kinds": KINDS})
    source = stock_template(kind)
    source.schema = None  # Whoever wants a preset's fields copies the preset.
    return design(request, source, "New template", name="")


@requires(Role.MANAGER)
def copy(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(Template, pk=pk)
    return design(request, source, f"Copy {source.name}", name=f"{source.name} (copy)")


@requires(Role.MANAGER)
def edit(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(Template, pk=pk)
    return design(request, source, f"Edit {source.name}", name=None)


def design(request: Request, source: Template, title: str, name: str | None) -> HttpResponse:
    """With a name this makes a new template from `source`, and without one its next version."""
    form = TemplateForm(
        source, asks_name=name is not None, initial={"name": name}, **posted(request)
    )
    pictures = ExamplesForm(request.user, source, **posted(request))
    if form.is_valid() and pictures.is_valid():
        with refusals(form):
            given = form.cleaned_data
            given["examples"] = pictures.examples()
            if name is None:
                given["examples"] += pictures.hidden
                saved = templating.revise_template(request.user, source, **given)
            else:
                saved = templating.create_template(request.user, kind=source.kind, **given)
            messages.success(request, f"Saved version {saved.version}.")
            return redirect("task_templates:detail", saved.pk)
    context = {"title": title, "kind": KINDS[source.kind], "form": form, "pictures": pictures}
    context["datasets"] = Dataset.objects.given_to(request.user).order_by("name")
    return render(request, "task_templates/form.html", context)


@requires(Role.MANAGER)
def palette(request: Request, dataset: int) -> HttpResponse:
    """The form's palette field, filled with a proposal from one data set."""
    found = get_object_or_404(Dataset.objects.given_to(request.user), pk=dataset)
    proposal = propose_palette(request.user, found)
    form = TemplateForm(Template(palette=proposal), asks_name=False)
    return render(request, "task_templates/_palette.html", {"form": form, "dataset": found})


@requires(Role.MANAGER)
@require_POST
def archive(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    templating.archive_template(request.user, template, archived="restore" not in request.POST)
    return redirect("task_templates:detail", pk)


@requires(Role.MANAGER)
def preview(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    urls = (reverse(f"task_templates:{name}", args=[pk]) for name in ("preview_sync", "detail"))
    wiring = signed_in_wiring(request, *urls)
    examples = template.examples.visible_to(request.user)
    return render_workbench(request, template, wiring, template.name, "preview", examples)


@requires(Role.MANAGER)
@require_http_methods(["GET", "POST"])
def preview_sync(request: Request, pk: int) -> HttpResponse:
    """The workbench's protocol over endless made-up tasks. Nothing is stored."""
    template = get_object_or_404(Template, pk=pk)
    if request.method == "GET":
        return JsonResponse({"headers": credentials(request)})
    asked = protocol.parse(request.body)
    samples = KINDS[template.kind].samples(template) if asked.want else []
    answer = {
        "receipts": [asdict(Receipt(reply.lease, reply.revision)) for reply in asked.replies],
        "held": asked.renew,
        "items": [sample | {"lease": uuid4()} for sample in samples],
        "standing": None,
        "supply": Supply.MORE,
    }
    return JsonResponse(answer)

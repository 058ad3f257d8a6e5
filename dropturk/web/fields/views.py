from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Split
from dropturk.field_models.models import FieldModel, ScanTemplate
from dropturk.field_models.serving import model_at
from dropturk.fields import actions, examples
from dropturk.fields.models import FieldRun
from dropturk.jobs.actions.templating import all_templates
from dropturk.jobs.models import Template
from dropturk.registry.models import Stage
from dropturk.web.access import Request, requires
from dropturk.web.paging import paginate


def template_or_404(template: int) -> Template:
    return get_object_or_404(Template.objects.filter(schema__isnull=False), pk=template)


@requires(*BROWSING_ROLES)
def index(request: Request) -> HttpResponse:
    live = {model.template_name: model for model in FieldModel.objects.filter(stage=Stage.LIVE)}
    templates = all_templates().filter(schema__isnull=False)
    context = {
        "rows": [(template, live.get(template.name)) for template in templates],
        "for_scans": str(ScanTemplate.objects.first() or ""),
        "is_manager": request.user.has_role(Role.MANAGER),
    }
    return render(request, "fields/list.html", context)


@requires(*BROWSING_ROLES)
def detail(request: Request, template: int) -> HttpResponse:
    found = template_or_404(template)
    if (newest := Template.objects.newest().get(name=found.name)) != found:
        return redirect("fields:detail", newest.pk)
    datasets = list(Dataset.objects.given_to(request.user).order_by("name"))
    counts = examples.labelled(request.user, found, datasets).order_by().values("document__dataset")
    counts = counts.annotate(all=Count("pk"), test=Count("pk", filter=Q(split=Split.TEST)))
    by_dataset = {row["document__dataset"]: row for row in counts}
    runs = FieldRun.objects.visible_to(request.user).filter(template__name=found.name)
    runs = runs.defer("curve").select_related("model").prefetch_related("datasets", "comparisons")
    context: dict[str, object] = {
        "template": found,
        "live": model_at(found.name, Stage.LIVE),
        "is_for_scans": ScanTemplate.objects.filter(template_name=found.name).exists(),
        "datasets": [(dataset, by_dataset.get(dataset.pk, {})) for dataset in datasets],
        "page": paginate(request, runs.order_by("-pk")),
        "is_manager": request.user.has_role(Role.MANAGER),
        "is_engineer": request.user.has_role(Role.ENGINEER),
    }
    return render(request, "fields/detail.html", context)


@require_POST
@requires(*BROWSING_ROLES)
def use_for_scans(request: Request, template: int) -> HttpResponse:
    is_used = "stop" not in request.POST
    actions.use_for_scans(request.user, template_or_404(template), is_used=is_used)
    messages.success(request, f"New scans {'get' if is_used else 'no longer get'} these fields.")
    return redirect("fields:detail", template)

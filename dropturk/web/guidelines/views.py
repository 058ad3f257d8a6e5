from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.jobs.actions import guidelines
from dropturk.jobs.models import JobExample
from dropturk.jobs.reports.guidelines import examples_of, versions_of
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.jobs.pages import job_or_404, render_tab


class InstructionsForm(forms.Form):
    instructions = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text="In Markdown: **bold**, `code`, lists, headings and links.",
    )
    based_on = forms.IntegerField(min_value=1, max_value=2**31 - 1, widget=forms.HiddenInput)


@requires(Role.MANAGER)
def edit(request: Request, job: int) -> HttpResponse:
    found = job_or_404(request, job)
    guidelines.require_may_read(request.user, found)
    version, instructions = found.guidelines_version, found.instructions()
    initial = {"instructions": instructions, "based_on": version}
    form = InstructionsForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            guidelines.revise_instructions(request.user, found, **form.cleaned_data)
            if found.guidelines_version == version:
                messages.info(request, "Nothing has changed.")
            else:
                messages.success(request, "Saved. Workers are shown what has changed.")
            return redirect("guidelines:edit", job)
    visible = JobExample.objects.visible_to(request.user).filter(job=found)
    examples = list(visible.select_related("crop__image").order_by("pk"))
    record_seen(request.user, (example.crop.document_id for example in examples))
    context = {
        "form": form,
        "instructions": instructions,
        "examples": examples,
        "in_use": set(examples_of(found).values_list("pk", flat=True)),
        "versions": versions_of(found),
    }
    return render_tab(request, "guidelines/edit.html", found, **context)


@require_POST
@requires(Role.MANAGER)
def remove_example(request: Request, pk: int) -> HttpResponse:
    example = get_object_or_404(JobExample.objects.visible_to(request.user), pk=pk)
    guidelines.remove_example(request.user, example)
    messages.success(request, "The example is removed.")
    return redirect("guidelines:edit", example.job_id)

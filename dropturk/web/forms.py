"""What the forms of every area share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from dropturk.base.errors import Refused


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def posted(request: HttpRequest) -> dict[str, Any]:
    """Arguments that bind a form on POST, even one with every box unticked."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def refusals(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal as an error on the form, and carry on after the block."""
    try:
        yield
    except Refused as reason:
        form.add_error(None, str(reason))


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Any number of chosen or dropped files. An empty one is left for the action to report."""

    widget = FilesInput

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return list(filter(None, [clean_one(upload, initial) for upload in data or [None]]))

"""What the forms of every area share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Model, QuerySet
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.html import format_html

from dropturk.base.days import USABLE_DAY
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


@contextmanager
def file_refusals(request: HttpRequest, file: UploadedFile) -> Iterator[None]:
    """Say why one file of an upload was refused, so that the others can go on."""
    try:
        yield
    except Refused as reason:
        messages.error(request, f"{file.name}: {reason}")


def offer(form: forms.BaseForm, name: str, choices: QuerySet | Sequence[tuple[Any, str]]) -> None:
    """Set the choices of a field, where they depend on who is asking."""
    setattr(form.fields[name], "queryset" if isinstance(choices, QuerySet) else "choices", choices)


def described(label: object, description: str) -> str:
    """A choice's label, with a quieter note after it."""
    return format_html('{} <span class="help">{}</span>', label, description)


def number_field(model: type[Model], name: str, **options: Any) -> forms.Field:
    """A field with the bounds and the default that the model states."""
    column: Any = model._meta.get_field(name)
    bounds = {
        check.code: check.limit_value
        for check in column.validators
        if isinstance(check, MinValueValidator | MaxValueValidator)
    }
    return column.formfield(**bounds | options)


def day_field(label: str, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    usual: dict[str, Any] = {"required": False, "widget": widget, "validators": USABLE_DAY}
    return forms.DateField(label=label, **usual | options)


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

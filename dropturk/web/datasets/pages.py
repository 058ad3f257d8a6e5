"""What the pages about one data set share, whichever area they are in."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from dropturk.accounts.models import User
from dropturk.accounts.privacy import barrier
from dropturk.datasets.models import Dataset
from dropturk.web.access import Request


def given_or_404(request: Request, dataset: int) -> Dataset:
    return get_object_or_404(Dataset.objects.given_to(request.user), pk=dataset)


def barred_because(user: User, dataset: Dataset) -> str | None:
    """Why some of its documents are hidden."""
    is_hidden = Dataset.objects.partly_hidden_from(user).contains(dataset)
    return barrier(dataset.privacy, user=user) if is_hidden else None


def render_tab(request: Request, template: str, dataset: Dataset, **context: Any) -> HttpResponse:
    """Render a template that extends `datasets/tabs.html`."""
    is_given = Dataset.objects.given_to(request.user).contains(dataset)
    shared = {
        "dataset": dataset,
        "is_given": is_given,
        "barred_because": is_given and barred_because(request.user, dataset),
    }
    return render(request, template, shared | context)

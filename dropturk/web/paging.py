from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def paginate(request: HttpRequest, rows: Any, per_page: int = 50) -> Page:
    """The page that `?page=` asks for, to show with the `pagination` tag."""
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


def newest(rows: QuerySet, count: int = 50) -> Page:
    """The first page of a second list, on a page whose `?page=` is taken."""
    return Paginator(rows.order_by("-pk"), count).page(1)

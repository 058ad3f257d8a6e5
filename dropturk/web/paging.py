from collections.abc import Iterable
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

PAGES_COUNTED_AHEAD = 10
MOST_PAGE_DIGITS = 9


class RoughPaginator(Paginator):
    """Stops counting at `most`, since counting a million rows takes longer than showing a page."""

    def __init__(self, parts: Iterable[QuerySet], per_page: int, most: int) -> None:
        ids: list[int] = []
        for part in parts:
            ids += part.values_list("pk", flat=True)[: most - len(ids)]
            if len(ids) == most:
                break
        super().__init__(ids, per_page)
        self.is_capped = len(ids) == most


def paginate(request: HttpRequest, rows: Any, per_page: int = 50) -> Page:
    """The page that `?page=` asks for, to show with the `pagination` tag."""
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


def paginate_roughly(
    request: HttpRequest, rows: QuerySet, per_page: int, parts: Iterable[QuerySet] | None = None
) -> Page:
    """The same, counting only some way past the page that is shown.

    With `parts`, it lists only those of `rows` that are in one, and in the parts' order.
    """
    asked = request.GET.get("page", "")
    number = int(asked) if asked.isdecimal() and len(asked) <= MOST_PAGE_DIGITS else 1
    most = max(number + PAGES_COUNTED_AHEAD - 1, 1) * per_page
    page = RoughPaginator([rows] if parts is None else parts, per_page, most).get_page(number)
    found = rows.in_bulk(page.object_list)
    page.object_list = [found[pk] for pk in page.object_list if pk in found]
    return page


def newest(rows: QuerySet, count: int = 50) -> Page:
    """The first page of a second list, on a page whose `?page=` is taken."""
    return Paginator(rows.order_by("-pk"), count).page(1)

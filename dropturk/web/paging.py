from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

PAGES_COUNTED_AHEAD = 200
MOST_PAGE_DIGITS = 9


class RoughPaginator(Paginator):
    """Stops counting at `most`, since counting a million rows takes longer than showing a page."""

    def __init__(self, rows: QuerySet, per_page: int, most: int) -> None:
        super().__init__(rows, per_page)
        self.counted, self.most = rows.order_by().values("pk")[:most], most

    @cached_property
    def count(self) -> int:
        return self.counted.count()

    @property
    def is_capped(self) -> bool:
        return self.count == self.most


def paginate(request: HttpRequest, rows: Any, per_page: int = 50) -> Page:
    """The page that `?page=` asks for, to show with the `pagination` tag."""
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


def paginate_roughly(request: HttpRequest, rows: QuerySet, per_page: int) -> Page:
    """The same, counting only some way past the page that is shown."""
    asked = request.GET.get("page", "")
    number = int(asked) if asked.isdecimal() and len(asked) <= MOST_PAGE_DIGITS else 1
    most = (number + PAGES_COUNTED_AHEAD - 1) * per_page
    return RoughPaginator(rows, per_page, max(most, per_page)).get_page(number)


def newest(rows: QuerySet, count: int = 50) -> Page:
    """The first page of a second list, on a page whose `?page=` is taken."""
    return Paginator(rows.order_by("-pk"), count).page(1)

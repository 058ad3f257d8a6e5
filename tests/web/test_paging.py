import pytest

from dropturk.accounts.models import User
from dropturk.web import paging
from tests.factories import make_user


@pytest.mark.parametrize(
    ("asked", "number", "count", "is_capped"),
    [("", 1, 4, True), ("2", 2, 6, True), ("3", 3, 7, False), ("9" * 30, 1, 4, True)],
)
def test_a_long_list_is_counted_only_some_way_past_the_page(
    db, rf, monkeypatch, asked, number, count, is_capped
):
    monkeypatch.setattr(paging, "PAGES_COUNTED_AHEAD", 2)
    rows = User.objects.filter(pk__in=[make_user().pk for _ in range(7)]).order_by("pk")
    page = paging.paginate_roughly(rf.get("/", {"page": asked}), rows, 2)
    assert (page.number, page.paginator.count) == (number, count)
    assert (page.paginator.is_capped, page.has_next()) == (is_capped, True)

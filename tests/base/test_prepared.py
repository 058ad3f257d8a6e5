from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dropturk.base.prepared import prepared
from dropturk.datasets.models import Crop, Document
from tests.factories import make_page


def crops(page, ids, since, *, most):
    chosen = Crop.objects.filter(page=page, pk__in=ids, document__created_at__gt=since)
    return chosen.select_related("document").order_by("-pk")[:most]


prepared_crops = prepared(crops)


@pytest.fixture
def pages(dataset):
    return [make_page(dataset, ["a", "b", "c", "d", "e"]) for _ in range(2)]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([-1, 1]), st.integers(0, 6))
def test_it_finds_what_the_queryset_finds(pages, data, days, most):
    known = st.sampled_from(list(Crop.objects.values_list("pk", flat=True)))
    page, ids = data.draw(st.sampled_from(pages)), data.draw(st.lists(known))
    since = timezone.now() + timedelta(days=days)
    found, expected = (f(page, ids, since, most=most) for f in (prepared_crops, crops))
    assert [(c.pk, c.quad, c.document.created_at) for c in found] == [
        (c.pk, c.quad, c.document.created_at) for c in expected
    ]


def test_the_query_is_built_once_and_its_rows_are_read_afresh(pages):
    builds = []

    @prepared
    def name_of(document):
        builds.append(document)
        return Document.objects.filter(pk=document).values_list("name", flat=True)

    for name in ("first", "second"):
        Document.objects.update(name=name)
        assert name_of(pages[0].document_id) == [name]
    assert name_of(10**30) == []
    assert len(builds) == 1


def test_a_value_that_it_cannot_adapt_is_refused(pages):
    with pytest.raises(TypeError):
        prepared_crops(1.5, [1], timezone.now(), most=1)

import inspect
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dropturk.base.prepared import Placeholder, prepared
from dropturk.datasets.models import Crop, Document
from dropturk.jobs import queries
from dropturk.jobs.models import Answer
from tests.factories import make_page
from tests.jobs import crew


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


def test_rows_come_back_with_every_value_and_relation_as_the_orm_gives_them(dataset, pages):
    def answers(job):
        joined = Answer.objects.select_related("lease", "job__pool", "task__crop__label")
        return joined.filter(job=job).order_by("pk")

    def values(answer):
        crop = answer.task.crop
        rows = answer, answer.lease, answer.job.pool, crop, getattr(crop, "label", None)
        return [row and [getattr(row, f.attname) for f in row._meta.fields] for row in rows]

    job, (first, second, _) = crew.start(dataset, overlap=2)
    crew.answer(first, job, count=3)
    crew.answer(second, job, count=1)
    expected = list(map(values, answers(job)))
    assert {row[-1] is None for row in expected} == {True, False}
    assert list(map(values, prepared(answers)(job))) == expected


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


def test_no_workbench_query_reads_the_clock(monkeypatch):
    """It would go on comparing with the time of its first call."""
    monkeypatch.setattr("django.utils.timezone.now", Mock(side_effect=AssertionError))
    bodies = [each.__wrapped__ for each in vars(queries).values() if hasattr(each, "__wrapped__")]
    shapes = {"most": 1, "lane": 0, "subject": "task__crop"}
    for body in bodies:
        wanted = inspect.signature(body).parameters.values()
        sizes = [1 if "Collection" in str(p.annotation) else None for p in wanted]
        positional = [p for p in wanted if p.kind != p.KEYWORD_ONLY]
        shape = {p.name: shapes.get(p.name, True) for p in wanted if p.kind == p.KEYWORD_ONLY}
        body(*(Placeholder(n, sizes[n]) for n in range(len(positional))), **shape)
    assert len(bodies) > 15

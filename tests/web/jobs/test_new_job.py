import pytest
from django.urls import reverse

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.models import Job
from tests.factories import make_dataset, make_page, make_pool, make_user


@pytest.fixture
def secret(manager):
    dataset = make_dataset(manager, privacy=Privacy.CONFIDENTIAL)
    make_page(dataset)
    return dataset


def open_form(client, manager, dataset):
    client.force_login(manager)
    return client.get(reverse("jobs:new", args=[dataset.pk]))


def start(client, page, **changes):
    form = page.context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    return client.post(page.request["PATH_INFO"], shown | changes, follow=True)


def test_one_person_alone_starts_a_job_without_changing_a_field(client, manager, secret):
    page = start(client, open_form(client, manager, secret))

    assert Job.objects.get().pool is None
    assert "The job has started." in page.text
    assert secret.name in client.get(reverse("jobs:list")).text


def test_the_pool_with_most_people_able_to_work_is_proposed(client, manager, secret):
    make_pool(*[make_user(Role.ANNOTATOR) for _ in range(4)])
    signed = [make_user(Role.ANNOTATOR, signed=True) for _ in range(2)]
    best = make_pool(*signed, make_user(Role.ANNOTATOR))

    page = open_form(client, manager, secret)
    start(client, page)

    assert "2 of 3 members can work now" in page.text
    assert "0 of 4 members can work now" in page.text
    assert Job.objects.get().pool == best


@pytest.mark.privacy
def test_an_outside_crowd_is_barred_from_private_data_with_the_reason(client, manager, secret):
    crowd = make_pool(is_outside=True)

    page = open_form(client, manager, secret)
    start(client, page, workforce=crowd.pk)

    assert "Outside crowds get public data only" in page.text
    assert not Job.objects.exists()

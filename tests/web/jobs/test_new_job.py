from decimal import Decimal

import pytest
from django.urls import reverse

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.models import Job
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import add_gold, words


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


@pytest.mark.privacy
def test_a_manager_without_the_nda_cannot_label_another_persons_uploads(client, manager):
    dataset = make_dataset(manager, privacy=Privacy.CONFIDENTIAL)
    make_page(dataset, uploader=make_user(Role.MANAGER))

    page = open_form(client, manager, dataset)
    start(client, page, workforce="me")

    assert "needs a signature on the current NDA" in page.text
    assert not Job.objects.exists()


def test_by_default_a_person_sees_every_word_and_the_target_is_99(client, manager, secret):
    make_pool(make_user(Role.ANNOTATOR, signed=True))

    page = open_form(client, manager, secret)
    start(client, page)

    job = Job.objects.get()
    assert "2 words with no label" in page.text
    assert (job.overlap, job.target, job.lets_model_pass) == (None, 0.99, False)
    assert job.pauses_workers


def test_every_option_reaches_the_job(client, manager, dataset):
    make_page(dataset, words(5))
    add_gold(dataset, ["one", "two"])
    pool = make_pool(make_user(Role.ANNOTATOR))
    chosen = {"asking": "fixed", "overlap": 2, "qualification": 2, "budget": "12.50", "limit": 3}
    ticked = {"lets_model_pass": "on", "doubtful_first": "on", "pauses_workers": ""}

    start(client, open_form(client, manager, dataset), priority=4, **chosen, **ticked)

    job = Job.objects.get(pool=pool, overlap=2, qualification=2, priority=4)
    assert (job.budget, job.progress.tasks) == (Decimal("12.50"), 3)
    assert (job.lets_model_pass, job.doubtful_first, job.pauses_workers) == (True, True, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"target": "0.99"}, "greater than or equal to 80"),
        ({"target": "nan"}, "Enter a number"),
        ({"budget": "-1"}, "greater than or equal to 0"),
        ({"qualification": 5}, "needs as many gold labels"),
    ],
)
def test_a_setting_that_cannot_work_is_explained(client, manager, secret, change, message):
    make_pool(make_user(Role.ANNOTATOR, signed=True))

    page = start(client, open_form(client, manager, secret), **change)

    assert message in page.text
    assert not Job.objects.exists()


def test_the_data_set_is_asked_for_only_where_there_is_a_choice(client, manager, secret):
    client.force_login(manager)
    assert client.get(reverse("jobs:start")).url == reverse("jobs:new", args=[secret.pk])

    other = make_dataset(manager)
    assert other.name in client.get(reverse("jobs:start")).text

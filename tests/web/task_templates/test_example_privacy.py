from base64 import b64encode

import pytest
from django.test import Client

from dropturk.accounts.actions import revoke_signature
from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.actions import create_job
from dropturk.jobs.actions.templating import create_template
from dropturk.jobs.models import Example, Template
from tests.factories import make_dataset, make_page, make_pool, make_user, picture
from tests.marketplaces.helpers import Visitor, crowd_job, launch

pytestmark = pytest.mark.privacy


@pytest.fixture
def template(manager):
    examples = [Example(image=picture(each), privacy=each, uploader=manager) for each in Privacy]
    return create_template(manager, "With examples", "transcribe", examples)


def shown_by(response):
    assert response.status_code == 200
    return [each.value for each in Privacy if b64encode(picture(each)).decode() in response.text]


def shown_to(person, path):
    browser = Client()
    browser.force_login(person)
    return shown_by(browser.get(path))


def test_a_crowd_sees_only_public_examples(manager, template):
    visitor = Visitor(launch(crowd_job(manager, "link", template=template)).url, post=True)
    assert shown_by(visitor.client.get(visitor.path)) == ["public"]


@pytest.mark.parametrize(
    ("privacy", "has_signed", "classes"),
    [("confidential", True, 3), ("confidential", False, 2), ("internal", True, 2)],
)
def test_a_pool_sees_confidential_examples_only_with_confidential_work(
    manager, template, privacy, has_signed, classes
):
    annotator = make_user(Role.ANNOTATOR, signed=has_signed)
    dataset = make_page(make_dataset(manager, privacy=privacy)).document.dataset
    job = create_job(manager, dataset, template, make_pool(annotator), name="Job")
    assert shown_to(annotator, f"/work/{job.pk}/") == Privacy.values[:classes]


@pytest.mark.parametrize("page", ["", "edit/", "copy/", "preview/"])
def test_managers_see_confidential_examples_under_the_nda_or_as_their_own(
    admin, manager, template, page
):
    path = f"/templates/{template.pk}/{page}"
    assert shown_to(manager, path) == Privacy.values
    assert shown_to(make_user(Role.MANAGER, signed=True), path) == Privacy.values
    assert shown_to(make_user(Role.MANAGER), path) == ["public", "internal"]
    revoke_signature(admin, manager)
    assert shown_to(manager, path) == ["public", "internal"]


def test_an_edit_neither_loses_nor_loosens_a_hidden_example(client, template):
    client.force_login(make_user(Role.MANAGER))
    client.post(f"/templates/{template.pk}/edit/", {"privacy_3": "public", "remove_3": "on"})
    edited = Template.objects.get(name=template.name, version=2)
    assert [example.privacy for example in edited.examples.all()] == Privacy.values

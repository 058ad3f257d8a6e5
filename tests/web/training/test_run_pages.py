import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import Split
from dropturk.registry.serving import live_model
from dropturk.training.models import Rule, Run
from ocr_bridge.train import finetune
from tests.factories import make_dataset, make_user
from tests.training.helpers import finished_run, labelled_page, scored


@pytest.fixture
def browser(client, engineer):
    client.force_login(engineer)
    return client


def test_an_engineer_starts_and_cancels_a_run(browser, dataset):
    labelled_page(dataset)
    assert "No runs yet" in browser.get("/training/").text
    form = {"datasets": dataset.pk, "minutes": 1, "seed": 0, "parent": live_model().pk}
    page = browser.post("/training/new/", form | {"goal": "<b>Faxes"}, follow=True).text
    assert "&lt;b&gt;Faxes" in page
    assert "every 2s" in page
    page = browser.post(f"/training/{Run.objects.get().pk}/cancel/", follow=True).text
    assert "Cancelled" in page
    assert "every 2s" not in page


def test_the_form_counts_the_labels_that_a_run_could_use(browser, manager, engineer, dataset):
    labelled_page(dataset, ["Total", "Date"])
    labelled_page(dataset, ["Sum"], split=Split.TEST)
    closed = make_dataset(manager, engineer, privacy=Privacy.CONFIDENTIAL)
    labelled_page(closed, uploader=manager)
    page = browser.get("/training/new/").text
    assert "2 labels to learn from, 1 held out" in page
    assert "no labels that you may see" in page


def test_without_pytorch_the_page_says_how_to_install_it(browser, monkeypatch):
    monkeypatch.setattr(finetune, "PACKAGES", ("not_installed",))
    assert "pip install torch onnx safetensors" in browser.get("/training/new/").text


def test_a_rule_shows_how_near_its_next_run_is(browser, dataset):
    labelled_page(dataset)
    form = {"datasets": dataset.pk, "minutes": 1, "every_labels": 2000, "trial_hours": 1}
    assert "2 of 2,000" in browser.post("/training/rules/new/", form, follow=True).text
    browser.post(f"/training/rules/{Rule.objects.get().pk}/delete/")
    assert not Rule.objects.exists()


@pytest.mark.privacy
def test_runs_on_other_peoples_data_sets_are_hidden(client, manager, engineer, dataset):
    run = finished_run(engineer, dataset)
    pages = [f"/training/{run.pk}/", f"/models/comparisons/{scored(run).pk}/"]
    for person, status in ((make_user(Role.ENGINEER), 404), (manager, 403)):
        client.force_login(person)
        assert [client.get(page).status_code for page in pages] == [status, status]

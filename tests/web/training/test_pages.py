import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.registry.serving import live_model
from dropturk.training import actions
from dropturk.training.models import Misreading, Rule, Run
from tests.factories import make_dataset, make_user, sign_nda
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


def test_without_pytorch_the_page_says_how_to_install_it(browser, monkeypatch):
    monkeypatch.setattr(actions, "can_train", lambda: False)
    assert "dropturk[train]" in browser.get("/training/new/").text


def test_a_rule_shows_how_near_its_next_run_is(browser, dataset):
    labelled_page(dataset)
    form = {"datasets": dataset.pk, "minutes": 1, "every_labels": 2000, "trial_hours": 1}
    assert "2 of 2,000" in browser.post("/training/rules/new/", form, follow=True).text
    browser.post(f"/training/rules/{Rule.objects.get().pk}/delete/")
    assert not Rule.objects.exists()


def test_one_click_makes_a_model_live_and_one_goes_back(browser, engineer, dataset):
    run = finished_run(engineer, dataset)
    scored(run)
    page = browser.get(f"/training/{run.pk}/").text
    assert all(shown in page for shown in ("95.0%", "90.0%", "The gate passes"))
    page = browser.post(f"/models/{run.model.pk}/promote/", {"stage": "live"}, follow=True).text
    assert "Go back to Bundled" in page
    page = browser.post(f"/models/{run.model.pk}/roll-back/", follow=True).text
    assert "Bundled is live" in page


def test_a_data_set_takes_a_specialist_and_lets_it_go(browser, engineer, dataset):
    model = finished_run(engineer, dataset).model
    for extra, reader in (({}, model), ({"release": "on"}, None)):
        browser.post(f"/models/{model.pk}/assign/", {"dataset": dataset.pk, **extra})
        dataset.refresh_from_db()
        assert dataset.model == reader


@pytest.mark.privacy
def test_a_comparisons_crops_and_the_model_need_the_nda(browser, manager, engineer):
    dataset = make_dataset(manager, engineer, privacy=Privacy.CONFIDENTIAL)
    crop = labelled_page(dataset, ["Payroll"], uploader=manager).crops.get()
    comparison = scored(finished_run(engineer, dataset))
    Misreading.objects.create(
        comparison=comparison, crop=crop, label="Payroll", challenger="Payroll", incumbent="Payro11"
    )
    url = f"/models/comparisons/{comparison.pk}/"
    assert "Payro" not in browser.get(url).text
    assert browser.get(f"/models/{comparison.challenger_id}/download/").status_code == 403
    sign_nda(engineer)
    assert "Payro11" in browser.get(url).text
    assert Event.objects.filter(action="saw", subject_id=crop.document_id).exists()
    assert browser.get(f"/models/{comparison.challenger_id}/download/").status_code == 200


@pytest.mark.privacy
def test_runs_on_other_peoples_data_sets_are_hidden(client, manager, engineer, dataset):
    run = finished_run(engineer, dataset)
    pages = [f"/training/{run.pk}/", f"/models/comparisons/{scored(run).pk}/"]
    for person, status in ((make_user(Role.ENGINEER), 404), (manager, 403)):
        client.force_login(person)
        assert [client.get(page).status_code for page in pages] == [status, status]

import pytest

from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.registry.serving import live_model
from dropturk.training.models import Misreading
from tests.factories import make_dataset, sign_nda
from tests.training.helpers import finished_run, labelled_page, scored


@pytest.fixture
def browser(client, engineer):
    client.force_login(engineer)
    return client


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


def test_a_comparison_proposes_two_different_models(browser, engineer, dataset):
    bundled, model = live_model(), finished_run(engineer, dataset).model
    browser.post(f"/models/{model.pk}/promote/", {"stage": "live", "override": "on"})
    form = browser.get("/models/comparisons/").context["form"]
    assert (form["challenger"].value(), form["incumbent"].value()) == (bundled.pk, model.pk)
